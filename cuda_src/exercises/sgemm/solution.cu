// C (m x n) = A (m x k) times B (k x n), all row-major, with one cuBLAS call. Link with -lcublas.
#include <cublas_v2.h>

#include <cstdio>

void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  cublasHandle_t handle;
  cublasCreate(&handle);
  float alpha = 1, beta = 0;
  // SOLUTION
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &alpha, b, n, a, k, &beta, c, n);
  // STARTER
  //| // TODO: cublasSgemm(handle, op, op, rows, columns, depth,
  //| //                   &alpha, first, ld, second, ld, &beta, c, ld);
  // END
  cublasDestroy(handle);
}

int main() {
  float *a, *b, *c;
  cudaMallocManaged(&a, 6 * sizeof(float));
  cudaMallocManaged(&b, 6 * sizeof(float));
  cudaMallocManaged(&c, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) a[i] = b[i] = i;
  sgemm(a, b, c, 2, 2, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%g ", c[i]);
}
