// Slices are whole numbers of tiles, and the second kernel adds into the first slice.
__global__ void tiled_slice(const float* a, const float* b, float* partials, int m, int n, int k) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
  int tiles = (k + 15) / 16;
  int first = tiles * blockIdx.z / gridDim.z, end = tiles * (blockIdx.z + 1) / gridDim.z;
  float sum = 0;
  for (int k0 = 16 * first; k0 < 16 * end; k0 += 16) {
    a_tile[y][x] = row < m && k0 + x < k ? a[row * k + k0 + x] : 0;
    b_tile[y][x] = k0 + y < k && col < n ? b[(k0 + y) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && col < n) partials[(blockIdx.z * m + row) * n + col] = sum;
}

__global__ void add_into_first(float* partials, int outputs, int slices) {
  int i = blockIdx.x * 256 + threadIdx.x;
  for (int s = 1; s < slices && i < outputs; ++s) partials[i] += partials[s * outputs + i];
}

void sliced_matmul(const float* a, const float* b, float* c, int m, int n, int k, int slices) {
  float* partials;
  cudaMalloc(&partials, sizeof(float) * slices * m * n);
  dim3 grid((n + 15) / 16, (m + 15) / 16, slices);
  tiled_slice<<<grid, dim3(16, 16)>>>(a, b, partials, m, n, k);
  add_into_first<<<(m * n + 255) / 256, 256>>>(partials, m * n, slices);
  cudaMemcpy(c, partials, sizeof(float) * m * n, cudaMemcpyDeviceToDevice);
  cudaFree(partials);
}
