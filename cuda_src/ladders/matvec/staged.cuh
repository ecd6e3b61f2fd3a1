// A matvec with one block for each SM. The block stages x in shared memory once. Then each team of
// lanes takes two rows at a time, which share their reads of x. RMSNorm can be fused in before the
// product, and an epilogue decides which rows pair up and what becomes of their two results.
#pragma once

#include <algorithm>

#include "../../common/ceil_div.h"
#include "../../common/dependent_launch.cuh"
#include "../../common/float4_access.cuh"
#include "../../common/kernel_limits.cuh"
#include "formats.cuh"

namespace staged {

// A large matrix needs the most loads in flight, so its block takes a whole SM's registers. A small
// one waits for its launch, so it leaves half of them for the next kernel to start with.
constexpr int MOST_THREADS = 768;
constexpr size_t SMALL_MATRIX_BYTES = 4 << 20;
// A lane has this many chunks of each row in flight. Faster memory needs more to keep it busy.
#if __CUDA_ARCH__ >= 800
constexpr int BATCH = 4;
#else
constexpr int BATCH = 1;
#endif

struct Input {
  const float* x;
  const float* gain;  // If this is given, the input is RMSNorm(x).
  float eps;
};

struct Store {
  float* y;
  int rows;
  __device__ int2 rows_of(int pair) const { return {2 * pair, min(2 * pair + 1, rows - 1)}; }
  __device__ void finish(int pair, float2 sums) const {
    y[2 * pair] = sums.x;
    if (2 * pair + 1 < rows) y[2 * pair + 1] = sums.y;
  }
};

__device__ __forceinline__ float4 times(float4 a, float4 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

__device__ __forceinline__ float dot(float4 a, float4 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Stages x * gain. RMSNorm's other factor is the same for every column, so it is returned, and
// multiplies each row's sum.
template <class Format>
__device__ __forceinline__ float stage_input(Input input, uint4* shared, int chunks) {
  __shared__ float4 warp_squares[MOST_THREADS / 128];
  const float4* x = reinterpret_cast<const float4*>(input.x);
  const float4* gain = reinterpret_cast<const float4*>(input.gain);
  const int pieces = chunks * Format::PIECES, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  float squares = 0;
  for (int first = 32 * warp; first < pieces; first += blockDim.x) {  // whole warps, to shuffle
    const int piece = first + lane, at = 2 * min(piece, pieces - 1);
    Piece values = {x[at], x[at + 1]};
    if (gain) {
      if (piece < pieces) squares += dot(values.low, values.low) + dot(values.high, values.high);
      values = {times(values.low, gain[at]), times(values.high, gain[at + 1])};
    }
    Format::stage(shared, chunks, piece, values, piece < pieces);
  }
  if (gain && 32 * warp < pieces) squares = warp_reduce_sum(squares);
  if (lane == 0) reinterpret_cast<float*>(warp_squares)[warp] = squares;
  __syncthreads();  // All of x, and every warp's sum, is written before any of it is read.
  if (!gain) return 1;
  float total = 0;
  for (int i = 0; i < blockDim.x / 128; ++i) total += dot(warp_squares[i], {1, 1, 1, 1});
  return rsqrtf(total / (8 * pieces) + input.eps);
}

// What a lane has in flight: chunks of two rows, a team's width apart.
template <class Format>
struct Batch {
  typename Format::Chunk a[BATCH], b[BATCH];
  float2 row_scales;
};

template <class Format>
__device__ __forceinline__ Batch<Format> load_batch(Format w, int2 rows, int chunk, int team_size) {
  const unsigned a = unsigned(rows.x) * w.chunks, b = unsigned(rows.y) * w.chunks;
  Batch<Format> batch = {};
#pragma unroll
  for (int i = 0; i < BATCH; ++i, chunk += team_size)
    if (chunk < w.chunks) batch.a[i] = w.load(a + chunk), batch.b[i] = w.load(b + chunk);
  batch.row_scales = {w.row_scale(rows.x), w.row_scale(rows.y)};
  return batch;
}

template <class Format, class Epilogue>
__global__ void __launch_bounds__(MOST_THREADS)
    kernel(Format w, Input input, Epilogue epilogue, int pairs, int team_size) {
  extern __shared__ uint4 shared[];
  const int chunks = w.chunks, teams = 32 / team_size;
  const int team = threadIdx.x % 32 / team_size, lane = threadIdx.x % team_size;
  // Neighbouring pairs go to different blocks, so that a small matrix still uses every SM.
  int first_pair = (threadIdx.x / 32 * gridDim.x + blockIdx.x) * teams, first_chunk = 0;
  int2 rows = epilogue.rows_of(min(first_pair + team, pairs - 1));

  // No kernel writes the weights, so their loads start before the previous kernel has ended.
  Batch<Format> batch = {};
  if (first_pair < pairs) batch = load_batch(w, rows, lane, team_size);
  if (input.gain && blockIdx.x == 0 && threadIdx.x == 0)
    prefetch_to_l2(input.gain, chunks * Format::PIECES * sizeof(Piece));
  wait_for_previous_kernel();
  let_next_kernel_start();
  const float norm = stage_input<Format>(input, shared, chunks);

  float2 sums = {0, 0};
  while (first_pair < pairs) {
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const int chunk = first_chunk + i * team_size + lane;
      if (chunk < chunks)
        sums = Format::accumulate(sums, batch.a[i], batch.b[i], shared, chunks, chunk);
    }
    const int pair = first_pair + team;
    first_chunk += BATCH * team_size;
    const bool rows_are_done = first_chunk >= chunks;
    if (rows_are_done) {
      sums = {sums.x * batch.row_scales.x, sums.y * batch.row_scales.y};
      first_chunk = 0;
      first_pair += blockDim.x / 32 * gridDim.x * teams;
      rows = epilogue.rows_of(min(first_pair + team, pairs - 1));
    }
    // These loads are in flight during the epilogue.
    if (first_pair < pairs) batch = load_batch(w, rows, first_chunk + lane, team_size);
    if (rows_are_done) {
      sums = {norm * warp_reduce_sum(sums.x, team_size), norm * warp_reduce_sum(sums.y, team_size)};
      if (lane == 0 && pair < pairs) epilogue.finish(pair, sums);
      sums = {0, 0};
    }
  }
}

template <class Format>
bool can_take(const void* w, const float* x, int cols) {
  return cols % (8 * Format::PIECES) == 0 && is_aligned(w) && is_aligned(x) &&
         fits_in_shared_memory(size_t(cols) / (8 * Format::PIECES) *
                                   Format::SHARED_BYTES_PER_CHUNK +
                               MOST_THREADS / 32 * sizeof(float));
}

template <class Format, class Epilogue>
void launch(Format w, Input input, Epilogue epilogue, int rows, cudaStream_t stream) {
  static const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const int pairs = ceil_div(rows, 2);
  const bool is_small = size_t(rows) * w.chunks * 16 < SMALL_MATRIX_BYTES;
  const int threads = is_small ? MOST_THREADS / 2 : MOST_THREADS;
  // Where there are short rows to spare, smaller teams leave fewer lanes idle and shuffle less.
  int team_size = 32;
  while (team_size > 4 && w.chunks < 128 && pairs >= 2 * sms * threads / team_size) team_size /= 2;
  const size_t bytes = size_t(w.chunks) * Format::SHARED_BYTES_PER_CHUNK;
  const auto instance = kernel<Format, Epilogue>;
  if (bytes > 32 << 10)
    CHECK(cudaFuncSetAttribute(instance, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  launch_beside_previous(instance, std::min(sms, ceil_div(pairs, 8)), threads, bytes, stream, w,
                         input, epilogue, pairs, team_size);
}

}  // namespace staged
