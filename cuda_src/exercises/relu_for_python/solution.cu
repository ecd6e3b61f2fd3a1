// A function for ctypes: x and out are host arrays. Set out to max(x, 0) on the GPU.
#include <cstdio>

__global__ void relu(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = fmaxf(data[i], 0);
}

// SOLUTION
extern "C" void relu_for_python(const float* x, float* out, int n) {
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  cudaMemcpy(data, x, n * sizeof(float), cudaMemcpyDefault);
  relu<<<(n + 255) / 256, 256>>>(data, n);
  cudaMemcpy(out, data, n * sizeof(float), cudaMemcpyDefault);
  cudaFree(data);
}
// STARTER
//| // TODO: give it a name that ctypes can find
//| void relu_for_python(const float* x, float* out, int n) {
//|   // TODO: allocate, copy in, launch, copy out, free
//| }
// END

int main() {
  float x[6] = {-3, -2, -1, 0, 1, 2}, out[6] = {};
  relu_for_python(x, out, 6);
  for (int i = 0; i < 6; ++i) printf("%g ", out[i]);
}
