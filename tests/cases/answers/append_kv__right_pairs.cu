// Each thread rounds two numbers, and stores them as one __half2.
#include <cuda_fp16.h>

__global__ void append(const float2* from, __half2* to, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pairs) to[i] = __float22half2_rn(from[i]);
}
void append_kv(const float* k, const float* v, __half* k_cache, __half* v_cache, int position,
               int kv_heads, int head_dim) {
  int pairs = kv_heads * head_dim / 2, blocks = (pairs + 127) / 128;
  append<<<blocks, 128>>>((const float2*)k, (__half2*)k_cache + position * pairs, pairs);
  append<<<blocks, 128>>>((const float2*)v, (__half2*)v_cache + position * pairs, pairs);
}
