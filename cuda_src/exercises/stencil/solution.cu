// out[i] = x[i - 2] + ... + x[i + 2], taking zero beyond the ends. Load each x about once.
#include <cstdio>

constexpr int THREADS = 128, HALO = 2;

__global__ void stencil_kernel(const float* x, float* out, int n) {
  __shared__ float tile[THREADS + 2 * HALO];  // tile[HALO] is this block's first element
  int t = threadIdx.x, start = blockIdx.x * THREADS;
  // SOLUTION
  for (int j = t; j < THREADS + 2 * HALO; j += THREADS) {
    int from = start + j - HALO;
    tile[j] = from >= 0 && from < n ? x[from] : 0;
  }
  __syncthreads();
  // STARTER
  //| // TODO: fill the whole tile, the halo at each end included
  // END

  float sum = 0;
  for (int j = 0; j <= 2 * HALO; ++j) sum += tile[t + j];
  if (start + t < n) out[start + t] = sum;
}

void stencil(const float* x, float* out, int n) {
  stencil_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(x, out, n);
}

int main() {
  float *x, *out;
  cudaMallocManaged(&x, 6 * sizeof(float));
  cudaMallocManaged(&out, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) x[i] = 1;
  stencil(x, out, 6);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; ++i) printf("%g ", out[i]);
}
