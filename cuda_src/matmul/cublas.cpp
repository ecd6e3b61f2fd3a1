// NVIDIA's library, in plain FP32.
#include "../runtime/cublas_handle.h"
#include "rung.h"

void matmul_cublas(const float* a, const float* b, float* c, int m, int n, int k,
                   cudaStream_t stream) {
  CublasHandle handle(stream);
  const float alpha = 1, beta = 0;
  // cuBLAS reads a row-major matrix as its transpose, and C' = B' A'. So B goes first.
  CHECK_CUBLAS(
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &alpha, b, n, a, k, &beta, c, n));
}
