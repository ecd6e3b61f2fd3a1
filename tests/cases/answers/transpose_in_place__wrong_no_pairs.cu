// expect: one block reads what another overwrites
// never: second array
__global__ void turn(float* a, int n) {
  __shared__ float tile[32][33];
  int y = threadIdx.y, x = threadIdx.x, row0 = blockIdx.y * 32, col0 = blockIdx.x * 32;
  if (row0 + y < n && col0 + x < n) tile[y][x] = a[(row0 + y) * n + col0 + x];
  __syncthreads();
  if (col0 + y < n && row0 + x < n) a[(col0 + y) * n + row0 + x] = tile[x][y];
}

void transpose_in_place(float* a, int n) {
  turn<<<dim3((n + 31) / 32, (n + 31) / 32), dim3(32, 32)>>>(a, n);
}
