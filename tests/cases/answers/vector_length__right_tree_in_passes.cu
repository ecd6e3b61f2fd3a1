// One element a thread, a tree in shared memory, and as many passes as it takes.
__global__ void tree(const float* x, float* sums, int n, bool first) {
  __shared__ float partial[512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t;
  partial[t] = i >= n ? 0 : first ? x[i] * x[i] : x[i];
  for (int half = 256; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) sums[blockIdx.x] = gridDim.x == 1 ? sqrtf(partial[0]) : partial[0];
}

void pass(const float* x, float* length, int n, bool first) {
  int blocks = (n + 511) / 512;
  float* sums = length;
  if (blocks > 1) cudaMalloc(&sums, blocks * sizeof(float));
  tree<<<blocks, 512>>>(x, sums, n, first);
  if (blocks > 1) pass(sums, length, blocks, false), cudaFree(sums);
}

void vector_length(const float* x, float* length, int n) { pass(x, length, n, true); }
