// One warp turns each row into x / sqrt(mean(x * x) + 1e-5) * gain. The arrays hold bfloat16.
#include <cuda_bf16.h>

#include <cstdio>

using bf16 = __nv_bfloat16;

__global__ void scale_rows(const bf16* x, const bf16* gain, bf16* y, int cols) {
  // SOLUTION
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  float squares = 0;
  for (int col = threadIdx.x; col < cols; col += 32) {
    float value = __bfloat162float(x[col]);
    squares += value * value;
  }
  for (int d = 16; d > 0; d /= 2) squares += __shfl_xor_sync(~0u, squares, d);
  float scale = rsqrtf(squares / cols + 1e-5f);
  for (int col = threadIdx.x; col < cols; col += 32)
    y[col] = __float2bfloat16(__bfloat162float(x[col]) * scale * __bfloat162float(gain[col]));
  // STARTER
  //| // TODO: the whole kernel
  // END
}

void rms_norm(const __nv_bfloat16* x, const __nv_bfloat16* gain, __nv_bfloat16* y, int rows,
              int cols) {
  scale_rows<<<rows, 32>>>(x, gain, y, cols);
}

int main() {
  bf16 *x, *gain, *y;
  cudaMallocManaged(&x, 4 * sizeof(bf16));
  cudaMallocManaged(&gain, 4 * sizeof(bf16));
  cudaMallocManaged(&y, 4 * sizeof(bf16));
  for (int i = 0; i < 4; ++i) x[i] = __float2bfloat16(5), gain[i] = __float2bfloat16(i);
  rms_norm(x, gain, y, 1, 4);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%g ", __bfloat162float(y[i]));
}
