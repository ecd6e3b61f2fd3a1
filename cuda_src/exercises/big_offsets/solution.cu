// Find the bug: offsets[row] should be row * width, and is wrong only for large images.
#include <cstdio>

__global__ void row_offsets(long long* offsets, int rows, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  // SOLUTION
  if (row < rows) offsets[row] = (long long)row * width;
  // STARTER
  //| if (row < rows) offsets[row] = row * width;
  // END
}

void big_offsets(long long* offsets, int rows, int width) {
  row_offsets<<<(rows + 63) / 64, 64>>>(offsets, rows, width);
}

int main() {
  long long* offsets;
  cudaMallocManaged(&offsets, 4 * sizeof(long long));
  big_offsets(offsets, 4, 1000000000);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%lld ", offsets[i]);
}
