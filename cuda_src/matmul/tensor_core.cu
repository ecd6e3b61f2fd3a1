// The split product (see split.cuh) on tensor cores, through the portable wmma interface.
#include <mma.h>

#include <initializer_list>

#include "split.cuh"

namespace {

using namespace nvcuda::wmma;

constexpr int BM = redo_tile, BN = redo_tile, BK = 32, WM = 64, WN = 32, THREADS = 256;
constexpr int PITCH = BK + 8;  // padded against bank conflicts
constexpr int HIGH = 0, LOW = 1;

using FragmentA = fragment<matrix_a, 16, 16, 16, half, row_major>;
using FragmentB = fragment<matrix_b, 16, 16, 16, half, col_major>;
using Sums = fragment<accumulator, 16, 16, 16, float>;

// One thread's share of an operand's next tile, waiting in registers: 8 halves to a piece.
struct Prefetch {
  static constexpr int LINES_AT_ONCE = THREADS / (BK / 8), PASSES = BM / LINES_AT_ONCE;
  int line = threadIdx.x / (BK / 8), step = threadIdx.x % (BK / 8) * 8;
  uint4 pieces[2][PASSES];

  __device__ __forceinline__ void load(const SplitMatrix& from, int line0, int k0, int padded_k) {
#pragma unroll
    for (int i = 0; i < PASSES; ++i) {
      size_t at = size_t(line0 + line + i * LINES_AT_ONCE) * padded_k + k0 + step;
      pieces[HIGH][i] = *reinterpret_cast<const uint4*>(from.high + at);
      pieces[LOW][i] = *reinterpret_cast<const uint4*>(from.low + at);
    }
  }

  __device__ __forceinline__ void store(half (&tile)[2][BM][PITCH]) const {
#pragma unroll
    for (int part : {HIGH, LOW})
#pragma unroll
      for (int i = 0; i < PASSES; ++i)
        *reinterpret_cast<uint4*>(&tile[part][line + i * LINES_AT_ONCE][step]) = pieces[part][i];
  }
};

// The high and low fragments of 16 lines, for both 16-wide steps of a tile.
template <class Fragment>
struct Strip {
  Fragment parts[2][BK / 16];

  __device__ __forceinline__ void load(const half (&tile)[2][BM][PITCH], int line) {
#pragma unroll
    for (int part : {HIGH, LOW})
#pragma unroll
      for (int s = 0; s < BK / 16; ++s)
        load_matrix_sync(parts[part][s], &tile[part][line][16 * s], PITCH);
  }
};

// Tensor cores truncate as they add, so each tile's sum starts from zero, small terms first,
// and joins the total through an ordinary FP32 addition.
__device__ __forceinline__ void add_product(Sums& total, const Strip<FragmentA>& a,
                                            const Strip<FragmentB>& b) {
  Sums partial;
  fill_fragment(partial, 0.0f);
#pragma unroll
  for (int s = 0; s < BK / 16; ++s) {
    mma_sync(partial, a.parts[LOW][s], b.parts[HIGH][s], partial);
    mma_sync(partial, a.parts[HIGH][s], b.parts[LOW][s], partial);
  }
#pragma unroll
  for (int s = 0; s < BK / 16; ++s) mma_sync(partial, a.parts[HIGH][s], b.parts[HIGH][s], partial);
#pragma unroll
  for (int i = 0; i < partial.num_elements; ++i) total.x[i] += partial.x[i];
}

// A fragment does not say which lane holds which element, so it goes out through shared memory.
__device__ __forceinline__ void store_sums(const SplitProduct& p, const Sums& sums, float* square,
                                           int row0, int col0) {
  store_matrix_sync(square, sums, 16, mem_row_major);
  __syncwarp();  // the square is complete before other lanes read it
  for (int i = threadIdx.x % 32; i < 16 * 16; i += 32) {
    int row = row0 + i / 16, col = col0 + i % 16;
    if (row >= p.m || col >= p.n) continue;
    Line row_line = p.a.lines[row], col_line = p.b.lines[col];
    p.c[size_t(row) * p.n + col] = unscale(square[i], row_line, col_line);
    if (!is_trustworthy(p, square[i], row_line, col_line))
      p.redo[blockIdx.y * gridDim.x + blockIdx.x] = 1;
  }
  __syncwarp();  // every lane has read it before the next fragment overwrites it
}

__global__ void __launch_bounds__(THREADS, 1) tensor_core(SplitProduct p) {
  __shared__ __align__(32) half a_tile[2][BM][PITCH];
  __shared__ __align__(32) half b_tile[2][BN][PITCH];
  __shared__ __align__(32) float squares[THREADS / 32][16 * 16];

  int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN, warp = threadIdx.x / 32;
  int y = warp / (BN / WN) * WM, x = warp % (BN / WN) * WN;

  Sums sums[WM / 16][WN / 16];
#pragma unroll
  for (auto& row : sums)
    for (Sums& square : row) fill_fragment(square, 0.0f);

  Prefetch next_a, next_b;
  next_a.load(p.a, row0, 0, p.padded_k);
  next_b.load(p.b, col0, 0, p.padded_k);
  for (int k0 = 0; k0 < p.k; k0 += BK) {
    next_a.store(a_tile);
    next_b.store(b_tile);
    __syncthreads();  // the tiles are complete before anyone reads them
    if (k0 + BK < p.k) {
      next_a.load(p.a, row0, k0 + BK, p.padded_k);
      next_b.load(p.b, col0, k0 + BK, p.padded_k);
    }

    Strip<FragmentB> b_strips[WN / 16];
#pragma unroll
    for (int j = 0; j < WN / 16; ++j) b_strips[j].load(b_tile, x + 16 * j);
#pragma unroll
    for (int i = 0; i < WM / 16; ++i) {
      Strip<FragmentA> a_strip;
      a_strip.load(a_tile, y + 16 * i);
#pragma unroll
      for (int j = 0; j < WN / 16; ++j) add_product(sums[i][j], a_strip, b_strips[j]);
    }
    __syncthreads();  // everyone has finished before they are overwritten
  }

#pragma unroll
  for (int i = 0; i < WM / 16; ++i)
#pragma unroll
    for (int j = 0; j < WN / 16; ++j)
      store_sums(p, sums[i][j], squares[warp], row0 + y + 16 * i, col0 + x + 16 * j);
}

void launch_tensor_core(const SplitProduct& p, cudaStream_t stream) {
  dim3 grid(ceil_div(p.n, BN), ceil_div(p.m, BM));
  tensor_core<<<grid, THREADS, 0, stream>>>(p);
}

}  // namespace

void matmul_tensor_core(const float* a, const float* b, float* c, int m, int n, int k,
                        cudaStream_t stream) {
  multiply_by_splitting(a, b, c, m, n, k, stream, launch_tensor_core);
}
