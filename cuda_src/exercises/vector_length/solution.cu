// *length = sqrt(x[0]^2 + ... + x[n - 1]^2), for any n from 1, by many blocks and with no atomics.
#include <cstdio>

// SOLUTION
constexpr int THREADS = 256, MOST_BLOCKS = 1024;

__device__ float block_sums[MOST_BLOCKS];

__device__ float sum_of_warp(float value) {
  for (int offset = 16; offset > 0; offset /= 2)
    value += __shfl_xor_sync(0xffffffff, value, offset);
  return value;
}

__device__ float sum_of_block(float value) {
  __shared__ float warp_sums[THREADS / 32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  value = sum_of_warp(value);
  if (lane == 0) warp_sums[warp] = value;
  __syncthreads();  // every warp's sum is there
  return sum_of_warp(lane < THREADS / 32 ? warp_sums[lane] : 0);
}

__global__ void sum_squares(const float* x, int n) {
  float sum = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
    sum += x[i] * x[i];
  sum = sum_of_block(sum);
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

__global__ void finish(float* length, int blocks) {
  float sum = 0;
  for (int i = threadIdx.x; i < blocks; i += THREADS) sum += block_sums[i];
  sum = sum_of_block(sum);
  if (threadIdx.x == 0) *length = sqrtf(sum);
}
// STARTER
//| // TODO: the kernels
// END

void vector_length(const float* x, float* length, int n) {
  // SOLUTION
  int blocks = min(MOST_BLOCKS, (n + 1023) / 1024);
  sum_squares<<<blocks, THREADS>>>(x, n);
  finish<<<1, THREADS>>>(length, blocks);
  // STARTER
  //| // TODO
  // END
}

int main() {
  float *x, *length;
  cudaMallocManaged(&x, 10000 * sizeof(float));
  cudaMallocManaged(&length, sizeof(float));
  for (int i = 0; i < 10000; ++i) x[i] = -3;
  vector_length(x, length, 10000);
  cudaDeviceSynchronize();
  printf("%g\n", *length);
}
