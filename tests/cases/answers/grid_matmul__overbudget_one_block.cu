// expect: in as many blocks as it takes
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  for (int at = threadIdx.x; at < m * n; at += blockDim.x) {
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
    c[at] = sum;
  }
}

void grid_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<1, 1024>>>(a, b, c, m, n, k);
}
