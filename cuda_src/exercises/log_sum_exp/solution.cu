// out[row] = log(sum(exp(x))), reading each value once. Some values are masked, with -INFINITY.
#include <cfloat>
#include <cstdio>

struct Summary {
  float top, sum;  // of some values: the largest, and the sum of exp(value - top)
};

__device__ Summary of_nothing() {
  // SOLUTION
  return {-FLT_MAX, 0};
  // STARTER
  //| return {0, 0};  // TODO: merging with this must change nothing
  // END
}

__device__ Summary merge(Summary a, Summary b) {
  // SOLUTION
  float top = fmaxf(a.top, b.top);
  return {top, a.sum * expf(a.top - top) + b.sum * expf(b.top - top)};
  // STARTER
  //| return a;  // TODO: the summary of a's values and b's together
  // END
}

__global__ void summarise_rows(const float* x, float* out, int cols) {
  x += blockIdx.x * cols;
  Summary mine = of_nothing();
  for (int col = threadIdx.x; col < cols; col += 32) mine = merge(mine, {x[col], 1});
  for (int d = 16; d > 0; d /= 2)
    mine = merge(mine, {__shfl_xor_sync(~0u, mine.top, d), __shfl_xor_sync(~0u, mine.sum, d)});
  // SOLUTION
  if (threadIdx.x == 0) out[blockIdx.x] = mine.top + logf(mine.sum);
  // STARTER
  //| // TODO: one lane stores the row's result. The logarithm is logf.
  // END
}

void log_sum_exp(const float* x, float* out, int rows, int cols) {
  summarise_rows<<<rows, 32>>>(x, out, cols);
}

int main() {
  float *x, *out;
  cudaMallocManaged(&x, 3 * sizeof(float));
  cudaMallocManaged(&out, sizeof(float));
  x[0] = -INFINITY, x[1] = x[2] = 1000;
  log_sum_exp(x, out, 1, 3);
  cudaDeviceSynchronize();
  printf("%g\n", out[0]);
}
