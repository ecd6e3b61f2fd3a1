// Double every element with a grid of fixed size, however large n is.
#include <cstdio>

__global__ void double_all(float* x, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  // SOLUTION
  for (int i = first; i < n; i += gridDim.x * blockDim.x) x[i] *= 2;
  // STARTER
  //| if (first < n) x[first] *= 2;  // TODO: loop, stepping by the number of threads in the grid
  // END
}

// Leave the launch as it is.
void grid_stride(float* x, int n) { double_all<<<4, 64>>>(x, n); }

int main() {
  float* x;
  cudaMallocManaged(&x, 300 * sizeof(float));
  for (int i = 0; i < 300; ++i) x[i] = i;
  grid_stride(x, 300);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; ++i) printf("%g ", x[294 + i]);
}
