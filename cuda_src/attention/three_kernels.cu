// Attention as it is written: a product, a softmax and a product. Each head's length x length
// matrix goes through global memory between them.
#include "../runtime/workspace.h"
#include "tiles.cuh"

namespace {

constexpr int THREADS = 128;

__device__ Matrix<float> matrix_of_block(const Heads<float>& heads, float* matrices) {
  const size_t length = heads.length;
  return {matrices + blockIdx.x % heads.count() * length * length, length, heads.length,
          heads.length};
}

__global__ void __launch_bounds__(THREADS) score(Heads<float> heads, float* matrices) {
  __shared__ TilePair tiles;
  const int query0 = first_query(heads, TILE), key0 = blockIdx.y * TILE;
  score_tile<THREADS>(head_of_block(heads), heads.causal, query0, key0, tiles)
      .store(matrix_of_block(heads, matrices), query0, key0);
}

// A block for each row, which stays in the cache between the passes.
__global__ void __launch_bounds__(THREADS) softmax(float* matrices, int length) {
  __shared__ float peaks[THREADS / 32], totals[THREADS / 32];
  float* row = matrices + size_t(blockIdx.x) * length;
  float peak = -INFINITY, total = 0;
  for (int key = threadIdx.x; key < length; key += THREADS) peak = fmaxf(peak, row[key]);
  peak = largest_among<32>(peak);
  if (threadIdx.x % 32 == 0) peaks[threadIdx.x / 32] = peak;
  __syncthreads();  // every warp's peak is there
  peak = largest_among<THREADS / 32>(peaks[threadIdx.x % (THREADS / 32)]);
  for (int key = threadIdx.x; key < length; key += THREADS) total += __expf(row[key] - peak);
  total = sum_among<32>(total);
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = total;
  __syncthreads();  // and every warp's total
  const float share = 1 / sum_among<THREADS / 32>(totals[threadIdx.x % (THREADS / 32)]);
  for (int key = threadIdx.x; key < length; key += THREADS)
    row[key] = __expf(row[key] - peak) * share;
}

__global__ void __launch_bounds__(THREADS) weigh(Heads<float> heads, float* matrices) {
  __shared__ TilePair tiles;
  const Head<float> head = head_of_block(heads);
  const int query0 = first_query(heads, TILE);
  for (int col0 = 0; col0 < heads.width; col0 += TILE) {
    Patch<THREADS> out;
    for (int key0 = 0; key0 < heads.length; key0 += TILE) {
      load_tile<THREADS>(tiles.a, matrix_of_block(heads, matrices), query0, key0);
      add_values(out, head, heads.causal, query0, key0, col0, tiles);
    }
    out.store(head.out, query0, col0);
  }
}

}  // namespace

void attention_three_kernels(const float* q, const float* k, const float* v, float* out, int batch,
                             int heads, int length, int width, bool causal, cudaStream_t stream) {
  const Heads<float> all{q, k, v, out, batch, heads, length, width, causal};
  const int rows = all.count() * length, blocks = all.count() * all.tiles(TILE);
  const Workspace<float> matrices(size_t(rows) * length, stream);
  score<<<dim3(blocks, all.tiles(TILE)), THREADS, 0, stream>>>(all, matrices.data());
  softmax<<<rows, THREADS, 0, stream>>>(matrices.data(), length);
  weigh<<<blocks, THREADS, 0, stream>>>(all, matrices.data());
  CHECK(cudaGetLastError());
}
