// Reduce, then scan. Each warp walks along 1,000 elements.
#include <cmath>

__global__ void walk(const float* x, float* peak, float* tops, int n) {
  float carry = -INFINITY;
  for (int b = 0; peak && b < blockIdx.x; ++b) carry = fmaxf(carry, tops[b]);
  int end = min(n, int(blockIdx.x + 1) * 1000);
  for (int first = blockIdx.x * 1000; first < end; first += 32) {
    int i = first + threadIdx.x;
    float value = fmaxf(carry, i < end ? x[i] : -INFINITY);
    for (int d = 1; d < 32; d *= 2) value = fmaxf(value, __shfl_up_sync(~0u, value, d));
    if (peak && i < end) peak[i] = value;
    carry = __shfl_sync(~0u, value, 31);
  }
  if (!peak && threadIdx.x == 0) tops[blockIdx.x] = carry;
}

void running_peak(const float* x, float* peak, int n) {
  int blocks = (n + 999) / 1000;
  float* tops;
  cudaMalloc(&tops, blocks * sizeof(float));
  walk<<<blocks, 32>>>(x, nullptr, tops, n);
  walk<<<blocks, 32>>>(x, peak, tops, n);
  cudaFree(tops);
}
