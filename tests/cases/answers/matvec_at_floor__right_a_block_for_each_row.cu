__global__ void multiply(const float* a, const float* x, float* y, int cols) {
  float part = 0;
  for (int col = threadIdx.x; col < cols; col += 256) part += a[blockIdx.x * cols + col] * x[col];
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, part);
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = total;
}

void matvec_at_floor(const float* a, const float* x, float* y, int rows, int cols) {
  multiply<<<rows, 256>>>(a, x, y, cols);
}
