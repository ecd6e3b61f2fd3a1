// Grouped-query attention over the KV cache, with one block for each query and head. A team of
// lanes takes a key, eight dimensions to a lane, and keeps an online softmax of the keys that it
// has seen. The teams' results are merged at the end. A long cache is split among several blocks,
// as in Flash-Decoding, and the last of them to finish merges theirs.
#include <cuda_fp16.h>

#include <algorithm>

#include "../../common/dependent_launch.cuh"
#include "../../ladders/matvec/staged.cuh"

namespace attention {

constexpr int MOST_THREADS = 256, LEAST_KEYS_IN_A_SPLIT = 256;
#if __CUDA_ARCH__ >= 800
constexpr int BATCH = 8;  // the keys and values that a team has in flight
#else
constexpr int BATCH = 2;
#endif

struct Problem {
  const float* q;
  const __half *k_cache, *v_cache;
  float* out;
  int heads, kv_heads, head_dim;
  int position;  // of the first query, unless the next member is given
  const int* device_position;
  float* partials;     // (heads, splits, head_dim + 2): a split's sums, largest score and total
  unsigned* finished;  // For each head, how many splits are done. It starts and ends as 0.
};

__device__ __forceinline__ float4 widen(unsigned first, unsigned second) {
  auto low = [](unsigned bits) { return __half2float(__ushort_as_half(bits)); };
  return {low(first), low(first >> 16), low(second), low(second >> 16)};
}

__device__ __forceinline__ float4 scaled(float4 v, float factor) {
  return {v.x * factor, v.y * factor, v.z * factor, v.w * factor};
}

__device__ __forceinline__ float4 add_scaled(float4 sum, float4 v, float factor) {
  return {sum.x + v.x * factor, sum.y + v.y * factor, sum.z + v.z * factor, sum.w + v.w * factor};
}

// Every thread of a block calls this, once the block has written its own split's partial result.
__device__ __forceinline__ void merge_splits_if_last(const Problem& p, int head, int splits) {
  __shared__ bool is_last;
  __threadfence();  // The partial result is visible before it is counted.
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(p.finished + head, splits - 1) == splits - 1;
  __syncthreads();  // is_last is written before it is read.
  if (!is_last) return;
  __threadfence();
  for (int d = threadIdx.x; d < p.head_dim; d += blockDim.x) {
    float row_max = -INFINITY, row_sum = 0, sum = 0;
#pragma unroll 4
    for (int split = 0; split < splits; ++split) {
      const float* partial = p.partials + (head * gridDim.y + split) * (p.head_dim + 2);
      const float its_max = __ldcg(partial + p.head_dim), new_max = fmaxf(row_max, its_max);
      const float rescale = exp2f(row_max - new_max), weight = exp2f(its_max - new_max);
      row_sum = row_sum * rescale + weight * __ldcg(partial + p.head_dim + 1);
      sum = sum * rescale + weight * __ldcg(partial + d);
      row_max = new_max;
    }
    p.out[head * p.head_dim + d] = sum / row_sum;
  }
}

// The grid is (heads, splits, queries). There are several splits only if there is one query.
__global__ void __launch_bounds__(MOST_THREADS, 2) kernel(Problem p, int team_size) {
  __shared__ float4 team_sums[2 * MOST_THREADS];
  __shared__ float team_row_sums[MOST_THREADS], warp_maxima[MOST_THREADS / 32];
  const int head = blockIdx.x, query = blockIdx.z, pieces = p.head_dim / 8;
  const int teams = blockDim.x / team_size, team = threadIdx.x / team_size;
  const int lane = threadIdx.x % team_size, piece = min(lane, pieces - 1);

  // Only a step's last kernel writes the position, so it may be read before the wait.
  const int length = (p.device_position ? *p.device_position : p.position) + query + 1;
  const int keys_in_a_split = max(LEAST_KEYS_IN_A_SPLIT, ceil_div(length, gridDim.y));
  const int begin = blockIdx.y * keys_in_a_split, end = min(begin + keys_in_a_split, length);
  const int stride = p.kv_heads * pieces;  // from one position to the next, in 16 bytes
  const uint4* keys = reinterpret_cast<const uint4*>(p.k_cache);
  const uint4* values = reinterpret_cast<const uint4*>(p.v_cache);
  if (threadIdx.x == 0 && begin < end && gridDim.z == 1) {  // Each head asks for an equal share.
    const int share = (end - begin) * stride / p.heads;
    const size_t first = size_t(begin) * stride + head * share;
    if (share) prefetch_to_l2(keys + first, 16 * share), prefetch_to_l2(values + first, 16 * share);
  }
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (begin >= end) return;

  // q takes in the scores' scale, and the log2(e) that turns exp into exp2.
  const int q_row = (query * p.heads + head) * p.head_dim;
  const float4* q = reinterpret_cast<const float4*>(p.q + q_row) + 2 * piece;
  const float scale = lane < pieces ? 1.44269504f * rsqrtf(p.head_dim) : 0;
  const float4 q_low = scaled(q[0], scale), q_high = scaled(q[1], scale);
  const int kv_head = head / (p.heads / p.kv_heads);
  keys += kv_head * pieces + piece, values += kv_head * pieces + piece;

  float row_max = -1e30f, row_sum = 0;  // finite, so that a team with no keys makes no NaN
  float4 low = {}, high = {};
  for (int first = begin; first < end; first += BATCH * teams) {
    uint4 k[BATCH] = {}, v[BATCH] = {};
    float scores[BATCH] = {}, new_max = row_max;
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const size_t at = size_t(min(first + i * teams + team, end - 1)) * stride;
      k[i] = keys[at], v[i] = values[at];
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i)
      scores[i] =
          staged::dot(q_low, widen(k[i].x, k[i].y)) + staged::dot(q_high, widen(k[i].z, k[i].w));
    for (int offset = team_size / 2; offset > 0; offset /= 2) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) scores[i] += __shfl_xor_sync(0xffffffff, scores[i], offset);
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      if (first + i * teams + team >= end) scores[i] = -INFINITY;
      new_max = fmaxf(new_max, scores[i]);
    }
    const float rescale = exp2f(row_max - new_max);
    row_max = new_max, row_sum *= rescale, low = scaled(low, rescale), high = scaled(high, rescale);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const float weight = exp2f(scores[i] - row_max);
      row_sum += weight;
      low = add_scaled(low, widen(v[i].x, v[i].y), weight);
      high = add_scaled(high, widen(v[i].z, v[i].w), weight);
    }
  }

  float block_max = warp_reduce_max(row_max, 32, team_size);
  if (threadIdx.x % 32 == 0) warp_maxima[threadIdx.x / 32] = block_max;
  __syncthreads();  // Every warp's maximum is written before any is read.
  for (int warp = 0; warp < blockDim.x / 32; ++warp)
    block_max = fmaxf(block_max, warp_maxima[warp]);
  const float rescale = exp2f(row_max - block_max);
  team_sums[2 * threadIdx.x] = scaled(low, rescale);
  team_sums[2 * threadIdx.x + 1] = scaled(high, rescale);
  if (lane == 0) team_row_sums[team] = row_sum * rescale;
  __syncthreads();  // Every team's sums are written before any is read.

  const int splits = ceil_div(length, keys_in_a_split);
  for (int d = threadIdx.x; d < p.head_dim; d += blockDim.x) {
    float sum = 0, total = 0;
#pragma unroll 8
    for (int t = 0; t < teams; ++t) {
      sum += reinterpret_cast<const float*>(team_sums)[t * team_size * 8 + d];
      total += team_row_sums[t];
    }
    if (splits == 1) {
      p.out[q_row + d] = sum / total;
    } else {
      float* partial = p.partials + (head * gridDim.y + blockIdx.y) * (p.head_dim + 2);
      partial[d] = sum;
      if (d == 0) partial[p.head_dim] = block_max, partial[p.head_dim + 1] = total;
    }
  }
  if (splits > 1) merge_splits_if_last(p, head, splits);
}

inline void launch(Problem p, int queries, int most_splits, cudaStream_t stream) {
  static const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  int team_size = 1;
  while (8 * team_size < p.head_dim) team_size *= 2;
  const dim3 grid(p.heads, std::clamp(2 * sms / p.heads, 1, most_splits), queries);
  const int threads = p.heads * queries > 2 * sms ? 64 : MOST_THREADS;
  launch_beside_previous(kernel, grid, threads, 0, stream, p, team_size);
}

}  // namespace attention

// The caches hold `length` positions, of which the last `tokens` are those of the queries.
void prefill_attention(const float* q, const __half* k_cache, const __half* v_cache, float* out,
                       int tokens, int length, int heads, int kv_heads, int head_dim,
                       cudaStream_t stream) {
  attention::launch({q, k_cache, v_cache, out, heads, kv_heads, head_dim, length - tokens}, tokens,
                    1, stream);
}

void decode_attention(const float* q, const __half* k_cache, const __half* v_cache, float* out,
                      int length, int heads, int kv_heads, int head_dim, cudaStream_t stream) {
  prefill_attention(q, k_cache, v_cache, out, 1, length, heads, kv_heads, head_dim, stream);
}

void fused_attention(const float* q, const __half* k_cache, const __half* v_cache,
                     const int* position, float* out, float* partials, unsigned* finished,
                     int heads, int kv_heads, int head_dim, int most_splits, cudaStream_t stream) {
  attention::launch(
      {q, k_cache, v_cache, out, heads, kv_heads, head_dim, 0, position, partials, finished}, 1,
      most_splits, stream);
}
