// Rounds one token's keys and values to the nearest FP16, and stores them in row `position` of the
// caches. k and v are (kv_heads, head_dim). Each cache is (context, kv_heads, head_dim).
#include <cuda_fp16.h>

#include <cstdio>

__global__ void append(const float* k, const float* v, __half* k_cache, __half* v_cache,
                       int position, int kv_heads, int head_dim) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // SOLUTION
  int width = kv_heads * head_dim;
  if (i >= width) return;
  size_t at = size_t(position) * width + i;
  k_cache[at] = __float2half(k[i]);
  v_cache[at] = __float2half(v[i]);
  // STARTER
  //| // TODO: store element i of k and of v
  // END
}

void append_kv(const float* k, const float* v, __half* k_cache, __half* v_cache, int position,
               int kv_heads, int head_dim) {
  int blocks = (kv_heads * head_dim + 127) / 128;
  append<<<blocks, 128>>>(k, v, k_cache, v_cache, position, kv_heads, head_dim);
}

int main() {
  float* kv;       // k, and then v
  __half* caches;  // each has three rows of two numbers
  cudaMallocManaged(&kv, 4 * sizeof(float));
  cudaMallocManaged(&caches, 12 * sizeof(__half));
  for (int i = 0; i < 12; ++i) kv[i % 4] = 1 + i % 4, caches[i] = __float2half(0);
  append_kv(kv, kv + 2, caches, caches + 6, 1, 1, 2);
  cudaDeviceSynchronize();
  for (int i = 0; i < 12; ++i) printf("%g ", __half2float(caches[i]));
}
