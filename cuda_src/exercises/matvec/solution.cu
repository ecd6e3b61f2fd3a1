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
  float a[6] = {0, 1, 2, 3, 4, 5}, x[3] = {1, 1, 1}, y[2] = {};
  matvec(a, x, y, 2, 3);
  printf("%g %g\n", y[0], y[1]);
}
