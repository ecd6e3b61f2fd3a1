// expect: between those reads and the next write
// never: between the write and the read
using Tile = float[16][16];

__device__ void fetch(Tile tile, const float* matrix, int rows, int cols, int row, int col) {
  tile[threadIdx.y][threadIdx.x] = row < rows && col < cols ? matrix[row * cols + col] : 0;
}

__device__ float dot(Tile a, Tile b) {
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum += a[threadIdx.y][i] * b[i][threadIdx.x];
  return sum;
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k0 = 0; k0 < k; k0 += 16) {
    fetch(a_tile, a, m, k, row, k0 + threadIdx.x);
    fetch(b_tile, b, k, n, k0 + threadIdx.y, col);
    __syncthreads();
    sum += dot(a_tile, b_tile);
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(a, b, c, m, n, k);
}
