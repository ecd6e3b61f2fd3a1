// Find the bug: this i-k-j product on the CPU worked only the first time it was tried.
#include <cstdio>

void loop_order(const float* a, const float* b, float* c, int m, int n, int k) {
  for (int i = 0; i < m; ++i) {
    // SOLUTION
    for (int j = 0; j < n; ++j) c[i * n + j] = 0;
    // STARTER
    // END
    for (int p = 0; p < k; ++p)
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * k + p] * b[p * n + j];
  }
}

int main() {
  float *a, *b, *c;
  cudaMallocManaged(&a, 6 * sizeof(float));
  cudaMallocManaged(&b, 6 * sizeof(float));
  cudaMallocManaged(&c, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) a[i] = b[i] = i;
  loop_order(a, b, c, 2, 2, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%g ", c[i]);
}
