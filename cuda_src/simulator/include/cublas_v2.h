// A few cuBLAS calls with the real argument rules, computed by plain loops on the CPU.
#pragma once

#include "cuda_runtime.h"

#define CUDASIM_CUBLAS_STATUSES(X)                                                  \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                            \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the library was not initialized")            \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "the resource allocation failed")                \
  X(CUBLAS_STATUS_INVALID_VALUE, 7,                                                 \
    "an unsupported value or parameter was passed to the function")                 \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the device lacks a feature")                   \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to GPU memory space failed")        \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the function failed to launch on the GPU") \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")               \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the requested functionality is not supported")
enum cublasStatus_t { CUDASIM_CUBLAS_STATUSES(CUDASIM_ENUMERATOR) };

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3
};
typedef struct cublasContext* cublasHandle_t;

#pragma GCC visibility push(default)
extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetMatrix(int rows, int columns, int element_bytes, const void* host,
                               int host_ld, void* device, int device_ld);
cublasStatus_t cublasGetMatrix(int rows, int columns, int element_bytes, const void* device,
                               int device_ld, void* host, int host_ld);

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                           int m, int n, int k, const float* alpha, const float* a, int lda,
                           const float* b, int ldb, const float* beta, float* c, int ldc);
cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                           int m, int n, int k, const double* alpha, const double* a, int lda,
                           const double* b, int ldb, const double* beta, double* c, int ldc);
cublasStatus_t cublasSaxpy(cublasHandle_t handle, int n, const float* alpha, const float* x,
                           int x_step, float* y, int y_step);
cublasStatus_t cublasSdot(cublasHandle_t handle, int n, const float* x, int x_step, const float* y,
                          int y_step, float* result);

}  // extern "C"
#pragma GCC visibility pop

CUDASIM_INLINE cublasStatus_t cublasSetVector(int n, int element_bytes, const void* host,
                                              int host_step, void* device, int device_step) {
  return cublasSetMatrix(1, n, element_bytes, host, host_step, device, device_step);
}
CUDASIM_INLINE cublasStatus_t cublasGetVector(int n, int element_bytes, const void* device,
                                              int device_step, void* host, int host_step) {
  return cublasGetMatrix(1, n, element_bytes, device, device_step, host, host_step);
}
