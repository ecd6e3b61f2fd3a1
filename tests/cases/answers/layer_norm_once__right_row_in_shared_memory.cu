__device__ float total(float value, float* tree) {
  __syncthreads();
  tree[threadIdx.x] = value;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  __syncthreads();
  return tree[0];
}

__global__ void normalise(const float* in, const float* g, const float* b, float* out, int n) {
  extern __shared__ float row[];
  __shared__ float tree[64];
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += 64) sum += row[i] = in[blockIdx.x * n + i];
  float mean = total(sum, tree) / n;
  for (int i = threadIdx.x; i < n; i += 64) squares += powf(row[i] - mean, 2);
  float spread = sqrtf(total(squares, tree) / n + 1e-5);
  for (int i = threadIdx.x; i < n; i += 64)
    out[blockIdx.x * n + i] = g[i] * (row[i] - mean) / spread + b[i];
}

void layer_norm_once(const float* x, const float* gain, const float* bias, float* y, int rows,
                     int cols) {
  normalise<<<rows, 64, cols * sizeof(float)>>>(x, gain, bias, y, cols);
}
