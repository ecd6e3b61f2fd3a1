// expect: One call can transpose, scale and add
#include <cublas_v2.h>

__global__ void scale(float* c, int n, int ldc, float beta) {
  for (int col = threadIdx.x; col < n; col += blockDim.x) c[blockIdx.x * ldc + col] *= beta;
}

int row_major_gemm(int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                   const float* a, int lda, const float* b, int ldb, float beta, float* c,
                   int ldc) {
  static cublasHandle_t handle;
  if (!handle) cublasCreate(&handle);
  const float one = 1;
  scale<<<m, 128>>>(c, n, ldc, beta);
  return cublasSgemm(handle, transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                     transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, n, m, k, &alpha, b, ldb, a, lda, &one,
                     c, ldc);
}
