// expect: give each output a thread in each slice
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= m * n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
  c[at] = sum;
}

void sliced_matmul(const float* a, const float* b, float* c, int m, int n, int k, int) {
  multiply<<<(m * n + 255) / 256, 256>>>(a, b, c, m, n, k);
}
