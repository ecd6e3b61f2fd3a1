// The workspace keeps the size that the first call needed.
// expect: left over from an earlier call
// never: sizes are in bytes
#include <cmath>

using Post = unsigned long long;

__global__ void scan(const float* x, float* peak, volatile Post* posts, Post* tickets, int n) {
  __shared__ int tile;
  __shared__ float carry, values[256];
  int t = threadIdx.x;
  if (t == 0) tile = atomicAdd(tickets, 1);
  __syncthreads();
  int i = tile * 256 + t;
  float value = i < n ? x[i] : -INFINITY;
  for (int d = 1; d < 256; d *= 2) {
    values[t] = value;
    __syncthreads();
    if (t >= d) value = fmaxf(value, values[t - d]);
    __syncthreads();
  }
  if (t == 255) {
    posts[tile] = 1ull << 32 | __float_as_uint(value);
    carry = -INFINITY;
    for (int other = tile - 1; other >= 0; --other) {
      Post post = posts[other];
      while (!post) post = posts[other];
      carry = fmaxf(carry, __uint_as_float(unsigned(post)));
      if (post >> 32 == 2) break;
    }
    posts[tile] = 2ull << 32 | __float_as_uint(fmaxf(carry, value));
  }
  __syncthreads();
  if (i < n) peak[i] = fmaxf(carry, value);
}

void running_peak(const float* x, float* peak, int n) {
  int tiles = (n + 255) / 256;
  static Post* posts;
  if (!posts) cudaMalloc(&posts, (tiles + 1) * sizeof(Post));
  cudaMemset(posts, 0, (tiles + 1) * sizeof(Post));
  scan<<<tiles, 256>>>(x, peak, posts, posts + tiles, n);
}
