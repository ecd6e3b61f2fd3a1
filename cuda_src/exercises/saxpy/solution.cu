// y = a * x + y, for any n.
#include <cstdio>

__global__ void saxpy_kernel(int n, float a, const float* x, float* y) {
  // SOLUTION
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
  // STARTER
  //| // TODO: one element for each thread
  // END
}

void saxpy(int n, float a, const float* x, float* y) {
  // SOLUTION
  saxpy_kernel<<<(n + 255) / 256, 256>>>(n, a, x, y);
  // STARTER
  //| // TODO: launch enough blocks of 256 threads
  // END
}

int main() {
  float *x, *y;
  cudaMallocManaged(&x, 5 * sizeof(float));
  cudaMallocManaged(&y, 5 * sizeof(float));
  for (int i = 0; i < 5; ++i) x[i] = i, y[i] = 100;
  saxpy(5, 2, x, y);
  cudaDeviceSynchronize();
  for (int i = 0; i < 5; ++i) printf("%g ", y[i]);
}
