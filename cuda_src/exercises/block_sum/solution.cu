// Find the two bugs in this sum. It often gives the right answer.
#include <cstdio>

__global__ void sum_kernel(const float* x, float* total, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();

  // Halve the number of partial sums, until one is left.
  // SOLUTION
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, partial[0]);
  // STARTER
  //| for (int half = 128; half > 0; half /= 2) {
  //|   if (t < half) {
  //|     partial[t] += partial[t + half];
  //|     __syncthreads();
  //|   }
  //| }
  //| if (t == 0) *total += partial[0];
  // END
}

void block_sum(const float* x, float* total, int n) {
  cudaMemset(total, 0, sizeof(float));
  sum_kernel<<<(n + 255) / 256, 256>>>(x, total, n);
}

int main() {
  float *x, *total;
  cudaMallocManaged(&x, 100 * sizeof(float));
  cudaMallocManaged(&total, 100 * sizeof(float));
  for (int i = 0; i < 100; ++i) x[i] = i;
  block_sum(x, total, 100);
  cudaDeviceSynchronize();
  printf("%g\n", *total);
}
