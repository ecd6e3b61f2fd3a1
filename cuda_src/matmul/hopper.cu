// The split product (see split.cuh) on an H100. One thread keeps a ring of tiles filled through
// the TMA, while two groups of four warps multiply them with wgmma. Each block stays for many
// tiles of C, so the next one's copies overlap this one's stores.
#include "../runtime/check.h"
#include "hopper_instructions.cuh"
#include "split.cuh"

namespace {

constexpr int BM = redo_tile, BN = redo_tile, BK = split_k_step, STAGES = 3;
constexpr int GROUP = 128, GROUP_ROWS = 64, CONSUMERS = BM / GROUP_ROWS * GROUP,
              THREADS = CONSUMERS + 32;

struct alignas(1024) Stage {
  half a_high[BM][BK], a_low[BM][BK], b_high[BN][BK], b_low[BN][BK];
};

struct Ring {
  Stage stages[STAGES];
  MemoryBarrier filled[STAGES], emptied[STAGES];
};

struct RingPosition {
  int stage = 0, parity = 0;
  __device__ void advance() {
    if (++stage == STAGES) stage = 0, parity ^= 1;
  }
};

// Numbers the tiles of C down bands of 16 rows, so that blocks running together share operands.
struct TileOrder {
  int down, across;
  __host__ __device__ int count() const { return down * across; }
  __device__ int2 corner(int tile) const {
    int band = tile / (16 * across) * 16, height = min(16, down - band),
        within = tile - band * across;
    return make_int2(within / height * BN, (band + within % height) * BM);
  }
};

__device__ __forceinline__ void produce(Ring& ring, const SplitProduct& p, TileOrder order,
                                        const CUtensorMap& a, const CUtensorMap& b) {
  RingPosition at;
  for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
    int2 corner = order.corner(tile);
    for (int k0 = 0; k0 < p.padded_k; k0 += BK, at.advance()) {
      ring.emptied[at.stage].wait(at.parity ^ 1);  // nobody still reads this stage
      Stage& stage = ring.stages[at.stage];
      MemoryBarrier& filled = ring.filled[at.stage];
      filled.arrive_and_expect(sizeof(Stage));
      start_tile_copy(stage.a_high, a, k0, corner.y, filled);
      start_tile_copy(stage.a_low, a, k0, corner.y + p.a.padded_lines, filled);
      start_tile_copy(stage.b_high, b, k0, corner.x, filled);
      start_tile_copy(stage.b_low, b, k0, corner.x + p.b.padded_lines, filled);
    }
  }
}

// As in tensor_core: from zero, small terms first.
__device__ __forceinline__ void multiply_stage(float (&partial)[64], const Stage& stage, int y) {
  uint64_t a_high = describe_tile(stage.a_high[y]), a_low = describe_tile(stage.a_low[y]);
  uint64_t b_high = describe_tile(stage.b_high), b_low = describe_tile(stage.b_low);
  begin_wgmmas(partial);
  // A description counts in 16 bytes, so 16 halves further on is 2 more.
#pragma unroll
  for (int s = 0; s < BK / 8; s += 2) {
    start_wgmma(partial, a_low + s, b_high + s, s > 0);
    start_wgmma(partial, a_high + s, b_low + s, true);
  }
#pragma unroll
  for (int s = 0; s < BK / 8; s += 2) start_wgmma(partial, a_high + s, b_high + s, true);
  finish_wgmmas(partial);
}

// A lane holds two neighbouring columns in every eight, of two rows eight apart.
__device__ __forceinline__ void store_sums(const SplitProduct& p, const float (&sums)[64],
                                           int2 corner, int* redo) {
  int lane = threadIdx.x % 32, row = corner.y + threadIdx.x / 32 * 16 + lane / 4;
  Line row_lines[2] = {p.a.lines[row], p.a.lines[row + 8]};
  bool pairs_are_aligned = p.n % 2 == 0 && reinterpret_cast<uintptr_t>(p.c) % 8 == 0,
       trusted = true;
#pragma unroll
  for (int j = 0; j < BN / 8; ++j) {
    int col = corner.x + 8 * j + lane % 4 * 2;
    Line left = p.b.lines[col], right = p.b.lines[col + 1];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      if (row + 8 * i >= p.m || col >= p.n) continue;
      float2 sum = make_float2(sums[4 * j + 2 * i], sums[4 * j + 2 * i + 1]);
      trusted &= is_trustworthy(p, sum.x, row_lines[i], left);
      trusted &= col + 1 == p.n || is_trustworthy(p, sum.y, row_lines[i], right);
      float2 value =
          make_float2(unscale(sum.x, row_lines[i], left), unscale(sum.y, row_lines[i], right));
      float* to = p.c + size_t(row + 8 * i) * p.n + col;
      if (pairs_are_aligned) {
        *reinterpret_cast<float2*>(to) = value;
      } else {
        to[0] = value.x;
        if (col + 1 < p.n) to[1] = value.y;
      }
    }
  }
  if (!trusted) *redo = 1;
}

__device__ __forceinline__ void consume(Ring& ring, const SplitProduct& p, TileOrder order) {
  RingPosition at;
  float partial[64] = {};
  for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
    float sums[64] = {};
    for (int k0 = 0; k0 < p.padded_k; k0 += BK, at.advance()) {
      ring.filled[at.stage].wait(at.parity);  // the stage is complete
      multiply_stage(partial, ring.stages[at.stage], threadIdx.x / GROUP * GROUP_ROWS);
      if (threadIdx.x % 32 == 0) ring.emptied[at.stage].arrive();
      // Meanwhile the other group has the tensor cores.
#pragma unroll
      for (int i = 0; i < 64; ++i) sums[i] += partial[i];
    }
    int2 corner = order.corner(tile);
    store_sums(p, sums, corner, p.redo + corner.y / BM * order.across + corner.x / BN);
  }
}

__global__ void __launch_bounds__(THREADS, 1)
    hopper(SplitProduct p, TileOrder order, const __grid_constant__ CUtensorMap a,
           const __grid_constant__ CUtensorMap b) {
  extern __shared__ __align__(1024) char shared[];
  Ring& ring = *reinterpret_cast<Ring*>(shared);
  if (threadIdx.x < STAGES) {
    ring.filled[threadIdx.x].init(1);
    ring.emptied[threadIdx.x].init(CONSUMERS / 32);
  }
  __syncthreads();  // the barriers are ready before anyone waits on one

  if (threadIdx.x < CONSUMERS)
    consume(ring, p, order);
  else if (threadIdx.x == CONSUMERS)
    produce(ring, p, order, a, b);
}

// Tells the TMA about an operand: its high plane with its low plane below.
CUtensorMap map_planes(const SplitMatrix& operand, int padded_k) {
  // Looked up at run time, so that building needs no driver library.
  static const auto encode = [] {
    void* function = nullptr;
    CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                           cudaEnableDefault));
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  cuuint64_t size[] = {cuuint64_t(padded_k), 2 * cuuint64_t(operand.padded_lines)},
             pitch[] = {padded_k * sizeof(half)};
  cuuint32_t box[] = {BK, BM}, steps[] = {1, 1};
  CUtensorMap map;
  if (!encode || encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, operand.high, size, pitch, box,
                        steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                        CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    throw std::runtime_error("cuTensorMapEncodeTiled refused the split operands");
  return map;
}

void launch_hopper(const SplitProduct& p, cudaStream_t stream) {
  static const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  TileOrder order{ceil_div(p.m, BM), ceil_div(p.n, BN)};
  CHECK(cudaFuncSetAttribute(hopper, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)));
  hopper<<<min(order.count(), multiprocessors), THREADS, sizeof(Ring), stream>>>(
      p, order, map_planes(p.a, p.padded_k), map_planes(p.b, p.padded_k));
}

}  // namespace

void matmul_hopper(const float* a, const float* b, float* c, int m, int n, int k,
                   cudaStream_t stream) {
  multiply_by_splitting(a, b, c, m, n, k, stream, launch_hopper);
}
