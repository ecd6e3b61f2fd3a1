// Copy the elements above zero to the front of `kept`, in order, and say how many there are.
#include <cstdio>

constexpr int THREADS = 256;

struct Rank {
  int before, all;  // how many threads keep their element: before this one, and in the block
};

__device__ Rank rank_in_block(bool keeps) {
  // SOLUTION
  __shared__ int warp_counts[THREADS / 32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  unsigned votes = __ballot_sync(0xffffffff, keeps);
  if (lane == 0) warp_counts[warp] = __popc(votes);
  __syncthreads();  // every warp's count is there

  Rank rank = {__popc(votes & ((1u << lane) - 1)), 0};
  for (int other = 0; other < THREADS / 32; ++other) {
    if (other < warp) rank.before += warp_counts[other];
    rank.all += warp_counts[other];
  }
  return rank;
  // STARTER
  //| return {0, 0};  // TODO: a vote in each warp, and then the warps' counts
  // END
}

__global__ void count_tiles(const float* x, int* tile_counts, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  Rank rank = rank_in_block(i < n && x[i] > 0);
  if (threadIdx.x == 0) tile_counts[blockIdx.x] = rank.all;
}

// An exclusive scan, in place. One thread does it, to keep this exercise short.
__global__ void counts_to_starts(int* tiles, int* count, int blocks) {
  int sum = 0;
  for (int i = 0; i < blocks; ++i) {
    int own = tiles[i];
    tiles[i] = sum;
    sum += own;
  }
  *count = sum;
}

__global__ void scatter(const float* x, float* kept, const int* tile_starts, int n) {
  // SOLUTION
  int i = blockIdx.x * THREADS + threadIdx.x;
  bool keeps = i < n && x[i] > 0;
  Rank rank = rank_in_block(keeps);
  if (keeps) kept[tile_starts[blockIdx.x] + rank.before] = x[i];
  // STARTER
  //| // TODO
  // END
}

void keep_positive(const float* x, float* kept, int* count, int n) {
  int blocks = (n + THREADS - 1) / THREADS, *tiles;
  cudaMalloc(&tiles, blocks * sizeof(int));
  count_tiles<<<blocks, THREADS>>>(x, tiles, n);
  counts_to_starts<<<1, 1>>>(tiles, count, blocks);
  scatter<<<blocks, THREADS>>>(x, kept, tiles, n);
  cudaFree(tiles);
}

int main() {
  float *x, *kept;
  int* count;
  cudaMallocManaged(&x, 8 * sizeof(float));
  cudaMallocManaged(&kept, 8 * sizeof(float));
  cudaMallocManaged(&count, sizeof(int));
  for (int i = 0; i < 8; ++i) x[i] = i % 3 ? i : -i;
  keep_positive(x, kept, count, 8);
  cudaDeviceSynchronize();
  for (int i = 0; i < *count; ++i) printf("%g ", kept[i]);
}
