// Sum each row of a NumPy slice such as big[:, :cols], whose rows are `pitch` floats apart.
#include <cstdio>

__global__ void sum_rows(const float* a, float* sums, int rows, int cols, int pitch) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  // SOLUTION
  for (int col = 0; col < cols; ++col) sum += a[row * pitch + col];
  // STARTER
  //| for (int col = 0; col < cols; ++col) sum += a[row * cols + col];  // TODO: not contiguous
  // END
  sums[row] = sum;
}

void strided_rows(const float* a, float* sums, int rows, int cols, int pitch) {
  sum_rows<<<(rows + 63) / 64, 64>>>(a, sums, rows, cols, pitch);
}

int main() {
  float *a, *sums;
  cudaMallocManaged(&a, 6 * sizeof(float));
  cudaMallocManaged(&sums, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) a[i] = i;
  strided_rows(a, sums, 2, 2, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 2; ++i) printf("%g ", sums[i]);
}
