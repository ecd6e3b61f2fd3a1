// Find the bug: blur x `steps` times without leaving the device. The result ends in x.
#include <cstdio>

__global__ void blur(const float* from, float* to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = (from[max(i - 1, 0)] + from[min(i + 1, n - 1)]) / 2;
}

void repeat_blur(float* x, int n, int steps) {
  // SOLUTION
  float* spare;
  cudaMalloc(&spare, n * sizeof(float));
  for (int step = 0; step < steps; ++step)
    blur<<<(n + 255) / 256, 256>>>(step % 2 ? spare : x, step % 2 ? x : spare, n);
  if (steps % 2) cudaMemcpy(x, spare, n * sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(spare);
  // STARTER
  //| for (int step = 0; step < steps; ++step) blur<<<(n + 255) / 256, 256>>>(x, x, n);
  // END
}

int main() {
  float* x;
  cudaMallocManaged(&x, 7 * sizeof(float));
  for (int i = 0; i < 7; ++i) x[i] = 8 * (i == 3);
  repeat_blur(x, 7, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 7; ++i) printf("%g ", x[i]);
}
