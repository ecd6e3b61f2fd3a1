// Give each thread a 4 x 4 tile of C, loading 8 values at each step. m and n are multiples of 4.
#include <cstdio>

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 4;
  int col = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (row >= m || col >= n) return;

  float sums[4][4] = {};
  for (int p = 0; p < k; ++p) {
    // SOLUTION
    float a_col[4], b_row[4];
    for (int i = 0; i < 4; ++i) a_col[i] = a[(row + i) * k + p];
    for (int j = 0; j < 4; ++j) b_row[j] = b[p * n + col + j];
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j) sums[i][j] += a_col[i] * b_row[j];
    // STARTER
    //| // TODO: load four values of A and four of B into local arrays, and add their outer product
    // END
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(row + i) * n + col + j] = sums[i][j];
}

void outer_product(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<dim3((n + 63) / 64, (m + 63) / 64), dim3(16, 16)>>>(a, b, c, m, n, k);
}

int main() {
  float *a, *b, *c;
  cudaMallocManaged(&a, 16 * sizeof(float));
  cudaMallocManaged(&b, 16 * sizeof(float));
  cudaMallocManaged(&c, 16 * sizeof(float));
  for (int i = 0; i < 16; ++i) a[i] = b[i] = i;
  outer_product(a, b, c, 4, 4, 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < 16; ++i) printf("%g ", c[i]);
}
