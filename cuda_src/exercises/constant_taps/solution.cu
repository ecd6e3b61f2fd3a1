// out[i] = taps[0] * x[i] + ... + taps[count - 1] * x[i + count - 1], for i below n. x is long
// enough, and count is at most 64. Let the kernel read the taps from constant memory.
#include <cstdio>

// SOLUTION
__constant__ float known_taps[64];
// STARTER
//| // TODO: a place for the taps
// END

__global__ void filter(const float* x, float* out, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // SOLUTION
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < count; ++j) sum += known_taps[j] * x[i + j];
  out[i] = sum;
  // STARTER
  //| // TODO: this thread's output
  // END
}

void constant_taps(const float* x, const float* taps, float* out, int n, int count) {
  // SOLUTION
  cudaMemcpyToSymbol(known_taps, taps, count * sizeof(float), 0, cudaMemcpyDeviceToDevice);
  // STARTER
  //| // TODO: put the taps there. They are in device memory now.
  // END
  filter<<<(n + 255) / 256, 256>>>(x, out, n, count);
}

int main() {
  float *x, *taps, *out;
  cudaMallocManaged(&x, 6 * sizeof(float));
  cudaMallocManaged(&taps, 2 * sizeof(float));
  cudaMallocManaged(&out, 5 * sizeof(float));
  for (int i = 0; i < 6; ++i) x[i] = i * i;
  taps[0] = -1, taps[1] = 1;
  constant_taps(x, taps, out, 5, 2);
  cudaDeviceSynchronize();
  for (int i = 0; i < 5; ++i) printf("%g ", out[i]);
}
