// As warp_tiled, but nothing waits for memory: while one tile is multiplied the next is on its
// way to shared memory, and while one step is multiplied the next is on its way to registers.
#pragma once

#include "../runtime/check.h"
#include "rung.h"
#include "tile_copier.cuh"
#include "warp_tile.cuh"

template <int BM, int BN, int BK, int TM, int TN, int WIDTH>
__global__ void __launch_bounds__(BM* BN / (TM * TN), 1)
    pipelined(const float* a, const float* b, float* c, int m, int n, int k) {
  extern __shared__ __align__(16) float shared[];
  auto* stages = reinterpret_cast<Stage<BM, BN, BK>*>(shared);

  int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
  int tiles_left = (k - 1) / BK, k0 = k - (tiles_left + 1) * BK;
  TileCopier<BM, BN, BK, BM * BN / (TM * TN), WIDTH> copier(a, b, m, n, k, row0, col0, k0);
  WarpTile<BN, TM, TN> tile;
  typename WarpTile<BN, TM, TN>::Operands operands[2];

  copier.copy_first(stages[0], k0);
  __syncthreads();  // the first tile is complete before anyone reads it
  tile.read(operands[0], stages[0].a[0], stages[0].b[0]);

  // Every step but a tile's last, whose successor is in the other stage.
  auto multiply_all_but_last_step = [&](const Stage<BM, BN, BK>& stage) {
#pragma unroll
    for (int step = 0; step < BK - 1; ++step) {
      tile.read(operands[(step + 1) % 2], stage.a[step + 1], stage.b[step + 1]);
      tile.add_outer_product(operands[step % 2]);
    }
  };

  int current = 0;
  for (; tiles_left > 0; --tiles_left, current ^= 1) {
    auto& next = stages[current ^ 1];
    copier.start(next);
    __pipeline_commit();
    multiply_all_but_last_step(stages[current]);
    copier.finish(next);
    __pipeline_wait_prior(0);
    __syncthreads();  // the next tile is complete, and nobody still reads this one
    tile.read(operands[0], next.a[0], next.b[0]);
    tile.add_outer_product(operands[1]);
  }
  multiply_all_but_last_step(stages[current]);
  tile.add_outer_product(operands[1]);
  tile.store(c, m, n, row0, col0);
}

template <int BM, int BN, int BK, int TM, int TN>
void launch_pipelined(const float* a, const float* b, float* c, int m, int n, int k,
                      cudaStream_t stream) {
  constexpr int shared_bytes = 2 * sizeof(Stage<BM, BN, BK>);
  static_assert(BM % (4 * TM) == 0, "BM must be a multiple of 4 * TM");
  static_assert(shared_bytes <= 64 * 1024, "a T4 has 64 KB of shared memory");
  auto kernel =
      rows_are_aligned(b, n) ? pipelined<BM, BN, BK, TM, TN, 4> : pipelined<BM, BN, BK, TM, TN, 1>;
  if (shared_bytes > 48 * 1024)
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  dim3 grid(ceil_div(n, BN), ceil_div(m, BM));
  kernel<<<grid, BM * BN / (TM * TN), shared_bytes, stream>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
