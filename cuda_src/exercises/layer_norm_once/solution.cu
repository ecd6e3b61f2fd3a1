// y = (x - mean) / sqrt(variance + 1e-5) * gain + bias along each row, of up to 8192 columns.
// Give each row a block of 64 threads or more, and read each element of x once.
#include <cstdio>

// SOLUTION
constexpr int THREADS = 512, HELD = 8192 / THREADS;

__device__ float warp_sum(float value) {
  for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(~0u, value, d);
  return value;
}

__device__ float block_sum(float value) {
  __shared__ float of_warp[THREADS / 32];
  int lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();  // every warp's sum is written before any is read
  value = lane < THREADS / 32 ? of_warp[lane] : 0;
  __syncthreads();  // and read before the next call overwrites it
  return warp_sum(value);
}
// STARTER
//| // TODO: constants and helpers
// END

__global__ void normalise(const float* x, const float* gain, const float* bias, float* y,
                          int cols) {
  // SOLUTION
  x += size_t(blockIdx.x) * cols, y += size_t(blockIdx.x) * cols;
  float held[HELD], sum = 0, squares = 0;
#pragma unroll
  for (int i = 0; i < HELD; ++i) {
    int col = i * THREADS + threadIdx.x;
    held[i] = col < cols ? x[col] : 0;
    sum += held[i];
  }
  float mean = block_sum(sum) / cols;
#pragma unroll
  for (int i = 0; i < HELD; ++i) {
    held[i] -= mean;
    if (i * THREADS + threadIdx.x < cols) squares += held[i] * held[i];
  }
  float scale = rsqrtf(block_sum(squares) / cols + 1e-5f);
#pragma unroll
  for (int i = 0; i < HELD; ++i) {
    int col = i * THREADS + threadIdx.x;
    if (col < cols) y[col] = held[i] * scale * gain[col] + bias[col];
  }
  // STARTER
  //| // TODO
  // END
}

void layer_norm_once(const float* x, const float* gain, const float* bias, float* y, int rows,
                     int cols) {
  // SOLUTION
  normalise<<<rows, THREADS>>>(x, gain, bias, y, cols);
  // STARTER
  //| // TODO
  // END
}

int main() {
  float *x, *gain, *bias, *y;
  cudaMallocManaged(&x, 4 * sizeof(float));
  cudaMallocManaged(&gain, 4 * sizeof(float));
  cudaMallocManaged(&bias, 4 * sizeof(float));
  cudaMallocManaged(&y, 4 * sizeof(float));
  for (int i = 0; i < 4; ++i) x[i] = 10000 + i, gain[i] = 1, bias[i] = 0;
  layer_norm_once(x, gain, bias, y, 1, 4);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%.3f ", y[i]);
}
