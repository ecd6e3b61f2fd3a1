// Find the bug: reverse each run of 64 floats, copying the next run while this one is written.
#include <cuda_pipeline.h>

#include <cstdio>

__global__ void reverse_runs(const float* x, float* out, int runs) {
  __shared__ float stages[2][64];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&stages[0][t], x + t, sizeof(float));
  __pipeline_commit();

  for (int run = 0; run < runs; ++run) {
    // SOLUTION
    __pipeline_wait_prior(0);
    __syncthreads();
    // STARTER
    //| __syncthreads();
    //| __pipeline_wait_prior(0);
    // END
    if (run + 1 < runs)
      __pipeline_memcpy_async(&stages[(run + 1) % 2][t], x + (run + 1) * 64 + t, sizeof(float));
    __pipeline_commit();
    out[run * 64 + t] = stages[run % 2][63 - t];
  }
}

void double_buffer(const float* x, float* out, int runs) { reverse_runs<<<1, 64>>>(x, out, runs); }

int main() {
  float *x, *out;
  cudaMallocManaged(&x, 128 * sizeof(float));
  cudaMallocManaged(&out, 128 * sizeof(float));
  for (int i = 0; i < 128; ++i) x[i] = i;
  double_buffer(x, out, 2);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; ++i) printf("%g ", out[61 + i]);
}
