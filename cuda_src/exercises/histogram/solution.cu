// Count how often each byte value occurs. Count in shared memory first, then add to `counts`.
#include <cstdio>

__global__ void count_bytes(const unsigned char* data, int* counts, int n) {
  __shared__ int local[256];
  int t = threadIdx.x;  // 256 threads: one for each bin
  // SOLUTION
  local[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) atomicAdd(&local[data[i]], 1);
  __syncthreads();
  atomicAdd(&counts[t], local[t]);
  // STARTER
  //| // TODO: clear `local`, count into it with a grid-stride loop, and add it to `counts`
  // END
}

void histogram(const unsigned char* data, int* counts, int n) {
  cudaMemset(counts, 0, 256 * sizeof(int));
  count_bytes<<<min(128, (n + 4095) / 4096), 256>>>(data, counts, n);
}

int main() {
  unsigned char* data;
  int* counts;
  cudaMallocManaged(&data, 256 * sizeof(unsigned char));
  cudaMallocManaged(&counts, 256 * sizeof(int));
  for (int i = 0; i < 256; ++i) data[i] = i % 3;
  histogram(data, counts, 256);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) printf("%d ", counts[i]);
}
