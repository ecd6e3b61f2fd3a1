// Write the squares of 0 to n - 1, with 64 threads in each block. n is a multiple of 64.
#include <cstdio>

__global__ void write_squares(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i * i;
}

void squares(int* out, int n) {
  // SOLUTION
  write_squares<<<n / 64, 64>>>(out);
  // STARTER
  //| // TODO: launch write_squares with n threads in all
  // END
}

int main() {
  int* out;
  cudaMallocManaged(&out, 128 * sizeof(int));
  squares(out, 128);
  cudaDeviceSynchronize();
  for (int i = 0; i < 8; ++i) printf("%d ", out[i]);
}
