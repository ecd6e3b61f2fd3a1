// expect: between those reads and the next write
// never: between the write and the read
__device__ float total(float value) {
  __shared__ float partial[256];
  int t = threadIdx.x;
  partial[t] = value; __syncthreads();
  for (int d = 128; d; d /= 2) { if (t < d) partial[t] += partial[t + d]; __syncthreads(); } return partial[0];
}

__global__ void normalise(const float* x, const float* gain, const float* bias, float* y, int cols) {
  extern __shared__ float row[];
  float sum = 0, squares = 0;
  for (int c = threadIdx.x; c < cols; c += 256) sum += row[c] = x[blockIdx.x * cols + c];
  float mean = total(sum) / cols;
  for (int c = threadIdx.x; c < cols; c += 256) squares += (row[c] - mean) * (row[c] - mean);
  float scale = rsqrtf(total(squares) / cols + 1e-5f);
  for (int c = threadIdx.x; c < cols; c += 256)
    y[blockIdx.x * cols + c] = (row[c] - mean) * scale * gain[c] + bias[c];
}

void layer_norm_once(const float* x, const float* gain, const float* bias, float* y, int rows, int cols) {
  normalise<<<rows, 256, cols * sizeof(float)>>>(x, gain, bias, y, cols);
}
