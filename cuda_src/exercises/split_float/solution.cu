// Write each x as high + low, two FP16 values that together keep about 22 bits.
#include <cuda_fp16.h>

#include <cstdio>

__global__ void split(const float* x, half* high, half* low, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  half rounded = __float2half(x[i]);
  high[i] = rounded;
  // SOLUTION
  low[i] = __float2half(x[i] - __half2float(rounded));
  // STARTER
  //| low[i] = __float2half(0);  // TODO: what the rounding lost
  // END
}

void split_float(const float* x, half* high, half* low, int n) {
  split<<<(n + 255) / 256, 256>>>(x, high, low, n);
}

int main() {
  float* x;
  half *high, *low;
  cudaMallocManaged(&x, 3 * sizeof(float));
  cudaMallocManaged(&high, 3 * sizeof(half));
  cudaMallocManaged(&low, 3 * sizeof(half));
  for (int i = 0; i < 3; ++i) x[i] = 2048.25f + i;
  split_float(x, high, low, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 3; ++i) printf("%g ", (float)low[i]);
}
