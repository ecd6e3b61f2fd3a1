// The next copies start first, and the wait leaves them running.
#include <cuda_pipeline.h>

__device__ void copy_or_zero(float* to, const float* from, int rows, int cols, int row, int col) {
  if (row < rows && col < cols)
    __pipeline_memcpy_async(to, &from[row * cols + col], sizeof(float));
  else
    *to = 0;
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[2][64][16], b_tile[2][16][64];
  int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * 64 + y, col = blockIdx.x * 64 + x;
  auto start = [&](int turn) {
    for (int i = 0; i < 64; i += 16) {
      copy_or_zero(&a_tile[turn % 2][y + i][x], a, m, k, row + i, 16 * turn + x);
      copy_or_zero(&b_tile[turn % 2][y][x + i], b, k, n, 16 * turn + y, col + i);
    }
    __pipeline_commit();
  };

  float sums[4][4] = {};
  start(0);
  for (int turn = 0; 16 * turn < k; ++turn) {
    start(turn + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int step = 0; step < 16; ++step) {
      float a_col[4], b_row[4];
      for (int i = 0; i < 4; ++i) a_col[i] = a_tile[turn % 2][y + 16 * i][step];
      for (int j = 0; j < 4; ++j) b_row[j] = b_tile[turn % 2][step][x + 16 * j];
      for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] += a_col[i / 4] * b_row[i % 4];
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      if (row + 16 * i < m && col + 16 * j < n) c[(row + 16 * i) * n + col + 16 * j] = sums[i][j];
}

void buffered_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<dim3((n + 63) / 64, (m + 63) / 64), dim3(16, 16)>>>(a, b, c, m, n, k);
}
