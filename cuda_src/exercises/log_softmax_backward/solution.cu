// The forward pass was y = x - log(sum(exp(x))) along each row. One warp finds a row of dx.
#include <cstdio>

__global__ void backward(const float* y, const float* dy, float* dx, int cols) {
  // SOLUTION
  int start = blockIdx.x * cols;
  y += start, dy += start, dx += start;
  float sum = 0;
  for (int col = threadIdx.x; col < cols; col += 32) sum += dy[col];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  for (int col = threadIdx.x; col < cols; col += 32) dx[col] = dy[col] - expf(y[col]) * sum;
  // STARTER
  //| // TODO: the whole kernel
  // END
}

void log_softmax_backward(const float* y, const float* dy, float* dx, int rows, int cols) {
  backward<<<rows, 32>>>(y, dy, dx, cols);
}

int main() {
  float *y, *dy, *dx;
  cudaMallocManaged(&y, 4 * sizeof(float));
  cudaMallocManaged(&dy, 4 * sizeof(float));
  cudaMallocManaged(&dx, 4 * sizeof(float));
  for (int i = 0; i < 4; ++i) y[i] = logf(0.25f), dy[i] = i == 2 ? -1 : 0;
  log_softmax_backward(y, dy, dx, 1, 4);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%g ", dx[i]);
}
