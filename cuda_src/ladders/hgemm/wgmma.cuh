// The kernel of the wgmma rung, for any size of tile and either layout of each operand.
#pragma once

#include "../../common/block_swizzle.cuh"
#include "../../common/dependent_launch.cuh"
#include "../../common/hopper/tma_epilogue.cuh"
#include "operands.cuh"
#include "split_sums.cuh"

constexpr int BK = 64;

template <int BM_, int BN_, int STAGES_, int CLUSTER_>
struct Tiling {
  static constexpr int BM = BM_, BN = BN_, STAGES = STAGES_, CLUSTER = CLUSTER_;
  static constexpr int CONSUMERS = BM / wgmma_m * warpgroup_size,
                       THREADS = CONSUMERS + warpgroup_size;

  struct Stage {
    Box<Input, 64> a[BM / 64], b[BN / 64];
  };
  struct SharedStorage {
    Stage stages[STAGES];
    WarpEpilogue<Result, 2> epilogues[CONSUMERS / 32];
    Mbarrier full[STAGES], empty[STAGES];
  };
};

// A work tile is one tile of one matrix of C, over one slice of k.
struct WorkTile {
  int matrix, slice, row0, col0, k_begin, k_end;
};

struct GemmParams {
  CUtensorMap a, b, c_map;
  ResultMatrix<Result> c;
  float* partials;  // With more than one slice, each slice's sums go to a matrix here.
  TileCoord tiles;  // These count a whole cluster's tiles.
  int k, slices, slice_length, work_tiles;
  int run_length;  // The tensor cores accumulate this much of k between two splits of the sums.
  bool a_is_stack, b_is_stack, has_c_map;

  template <class T>
  __device__ __forceinline__ WorkTile work_tile(int index) const {
    const int per_matrix = tiles.m * tiles.n, layer = index / per_matrix, slice = layer % slices;
    constexpr int GROUP_M = 16 / T::CLUSTER;
    TileCoord coord = swizzle_block<GROUP_M>(index % per_matrix, tiles);
    // Each group of rows starts with the columns of B that the group before it ended with.
    if (coord.m / GROUP_M % 2) coord.n = tiles.n - 1 - coord.n;
    const int rank = blockIdx.x % T::CLUSTER, k_begin = slice * slice_length;
    return {layer / slices,  slice,   (coord.m * T::CLUSTER + rank) * T::BM,
            coord.n * T::BN, k_begin, k_begin + min(slice_length, k - k_begin)};
  }
};

template <Major MAJOR>
__device__ __forceinline__ BoxCorner corner_of(int mn, int k, int matrix) {
  return MAJOR == Major::K ? BoxCorner{k, mn, matrix} : BoxCorner{mn, k, matrix};
}

template <class T, Major A, Major B>
__device__ __forceinline__ void produce(typename T::SharedStorage& smem, const GemmParams& p) {
  PipelineState<T::STAGES> state;
  // Every other tile walks k backwards, so it starts with what the L2 cache received last.
  bool backwards = false;
  for (int index = blockIdx.x / T::CLUSTER; index < p.work_tiles;
       index += gridDim.x / T::CLUSTER, backwards = !backwards) {
    const WorkTile work = p.work_tile<T>(index);
    const int a_matrix = p.a_is_stack ? work.matrix : 0, b_matrix = p.b_is_stack ? work.matrix : 0;
    const int steps = ceil_div(work.k_end - work.k_begin, BK);
    for (int step = 0; step < steps; ++step, state.advance()) {
      const int k0 = work.k_begin + (backwards ? steps - 1 - step : step) * BK;
      smem.empty[state.stage].wait(state.previous_phase());  // Nobody still reads the stage.
      auto& stage = smem.stages[state.stage];
      Mbarrier& full = smem.full[state.stage];
      full.arrive_expect_tx(sizeof(stage));
#pragma unroll
      for (int i = 0; i < T::BM / 64; ++i)
        tma_load(&stage.a[i], p.a, corner_of<A>(work.row0 + 64 * i, k0, a_matrix), full);
#pragma unroll
      for (int first = 0; first < T::BN / 64; first += T::CLUSTER) {
        const int j = first + blockIdx.x % T::CLUSTER;
        const BoxCorner corner = corner_of<B>(work.col0 + 64 * j, k0, b_matrix);
        if constexpr (T::CLUSTER > 1)
          tma_load_multicast(&stage.b[j], p.b, corner, full, T::CLUSTER);
        else
          tma_load(&stage.b[j], p.b, corner, full);
      }
    }
  }
}

// Multiplies `stages` stages. The product is added to the sums if `accumulate` is set, and replaces
// them otherwise. Each stage's wgmmas are queued before the last stage's have ended, so that one
// warpgroup alone can keep the tensor cores busy.
template <class T, Major A, Major B, int SUMS>
__device__ __forceinline__ void multiply(float (&sums)[SUMS], typename T::SharedStorage& smem,
                                         PipelineState<T::STAGES>& state, int stages,
                                         bool accumulate) {
  auto release = [&](int stage) {
    const int lane = threadIdx.x % 32;
    if constexpr (T::CLUSTER > 1) {
      if (lane < T::CLUSTER) smem.empty[stage].arrive_in_block(lane);
    } else if (lane == 0) {
      smem.empty[stage].arrive();
    }
  };
  // The shuffle tells the compiler that a warp agrees, so the descriptors use uniform registers.
  const int group = __shfl_sync(~0u, threadIdx.x / warpgroup_size, 0);
  int previous = 0;
#pragma unroll 1
  for (int i = 0; i < stages; ++i, state.advance()) {
    const MatrixDescriptor<A> a(smem.stages[state.stage].a[group]);
    const MatrixDescriptor<B> b(smem.stages[state.stage].b[0]);
    smem.full[state.stage].wait(state.phase);  // The stage has arrived.
    wgmma_fence(sums);
#pragma unroll
    for (int k = 0; k < BK; k += wgmma_k)
      wgmma<Input>(sums, a.at(k), b.at(k), accumulate || i > 0 || k > 0);
    wgmma_commit();
    wgmma_wait<1>();
    if (i > 0) release(previous);
    previous = state.stage;
  }
  wgmma_wait<0>(sums);
  release(previous);
}

template <class Element, int SUMS>
__device__ __forceinline__ void store_directly(const float (&sums)[SUMS], Element* stack,
                                               const GemmParams& p, BoxCorner at) {
  const ResultMatrix<Element> c{stack + at.matrix * size_t(p.c.rows) * p.c.cols, p.c.rows,
                                p.c.cols};
#pragma unroll
  for (int i = 0; i < SUMS; i += 2)
    c.store(at.row + row_in_warp(i), at.col + col_of_sum(i), sums[i], sums[i + 1]);
}

template <class T, Major A, Major B>
__device__ __forceinline__ void consume(typename T::SharedStorage& smem, const GemmParams& p) {
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  PipelineState<T::STAGES> state;
  for (int index = blockIdx.x / T::CLUSTER; index < p.work_tiles; index += gridDim.x / T::CLUSTER) {
    const WorkTile work = p.work_tile<T>(index);
    SplitSums<T::BN / 2> sums;
    // The second warpgroup's first run is shorter, so the two split their sums at different times.
    int left = ceil_div(work.k_end - work.k_begin, BK), run = p.run_length / BK;
    if (warp >= 4 && left > run) run = ceil_div(run, 2);
    for (bool is_split = false;; is_split = true, run = p.run_length / BK) {
      multiply<T, A, B>(sums.low, smem, state, min(run, left), is_split);
      if (is_split) sums.join();
      if ((left -= run) <= 0) break;
      sums.split();
    }

    BoxCorner corner{work.col0, work.row0 + warp * rows_per_warp, work.matrix};
    if (T::CLUSTER == 1 && p.slices > 1) {
      corner.matrix += work.slice * (p.work_tiles / (p.slices * p.tiles.m * p.tiles.n));
      store_directly(sums.low, p.partials, p, corner);
    } else if (p.has_c_map) {
      smem.epilogues[warp].store(sums.low, p.c_map, corner);
    } else {
      store_directly(sums.low, p.c.data, p, corner);
    }
  }
  smem.epilogues[warp].finish();
}

template <class T, Major A, Major B>
__global__ void __cluster_dims__(T::CLUSTER, 1, 1) __launch_bounds__(T::THREADS, 1)
    wgmma_gemm(const __grid_constant__ GemmParams p) {
  extern __shared__ __align__(1024) char shared[];
  auto& smem = *reinterpret_cast<typename T::SharedStorage*>(shared);
  if (threadIdx.x < T::STAGES) {
    smem.full[threadIdx.x].init(1);
    smem.empty[threadIdx.x].init(T::CLUSTER * T::CONSUMERS / 32);
  }
  // Every block's barriers are ready before anyone uses one.
  if constexpr (T::CLUSTER > 1)
    cluster_sync();
  else
    __syncthreads();
  wait_for_previous_kernel();  // Everything above may overlap the end of that kernel.

  constexpr bool needs_registers = T::THREADS > 256;
  if (threadIdx.x >= T::CONSUMERS) {
    if constexpr (needs_registers) setmaxnreg_dec<40>();
    if (threadIdx.x == T::CONSUMERS) produce<T, A, B>(smem, p);
  } else {
    if constexpr (needs_registers) setmaxnreg_inc<232>();
    consume<T, A, B>(smem, p);
  }
  // A block must not end while the other may still arrive at its barriers.
  if constexpr (T::CLUSTER > 1) cluster_sync();
}
