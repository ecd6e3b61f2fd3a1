// y = A x on the CPU. A has `rows` rows and `cols` columns, and is row-major.
#include <cstdio>

void matvec(const float* a, const float* x, float* y, int rows, int cols) {
  for (int row = 0; row < rows; ++row) {
    // SOLUTION
    float sum = 0;
    for (int col = 0; col < cols; ++col) sum += a[row * cols + col] * x[col];
    y[row] = sum;
    // STARTER
    //| // TODO: y[row] is the dot product of this row of A with x
    // END
  }
}

int main() {
  float *a, *x, *y;
  cudaMallocManaged(&a, 6 * sizeof(float));
  cudaMallocManaged(&x, 6 * sizeof(float));
  cudaMallocManaged(&y, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) a[i] = i, x[i] = 1;
  matvec(a, x, y, 2, 3);
  cudaDeviceSynchronize();
  for (int i = 0; i < 2; ++i) printf("%g ", y[i]);
}
