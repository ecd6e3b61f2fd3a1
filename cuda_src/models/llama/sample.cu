// Chooses the next token, in one block. At temperature 0 that is the first of the largest logits.
// Otherwise a token's weight is exp((logit - largest) / temperature). Only the top_k largest
// weights are kept, and of those only the fewest that make up top_p of their sum. The token is the
// one at which the running sum of the kept weights passes `uniform` times their total.
#include "../../common/dependent_launch.cuh"
#include "../../common/reduce.cuh"

namespace sampling {

constexpr int MOST_THREADS = 1024;

struct Weights {
  const float* logits;
  int count;
  float largest, temperature;

  __device__ float at(int i, float least) const {
    const float weight = expf((logits[i] - largest) / temperature);
    return weight >= least ? weight : 0;
  }
  // Of those that are at least `least`: their sum, or else their number.
  __device__ float total(float least, bool is_counting) const {
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x)
      sum += is_counting ? at(i, least) > 0 : at(i, least);
    return block_reduce_sum(sum);
  }
  // The largest cut-off that leaves at least `wanted`. Positive floats are ordered as their bits
  // are, so it is found bit by bit, with no sorting.
  __device__ float cutoff(float wanted, bool is_counting) const {
    unsigned bits = 0;
    for (unsigned bit = 1 << 29; bit; bit >>= 1)
      if (total(__uint_as_float(bits | bit), is_counting) >= wanted) bits |= bit;
    return __uint_as_float(bits);
  }
};

// Each warp sums a part of the range, and the search goes on in the part that holds the target.
__device__ __forceinline__ int draw(Weights weights, float least, float target) {
  __shared__ float part_sums[MOST_THREADS / 32];
  const int warps = blockDim.x / 32;
  int begin = 0, end = weights.count;
  while (end - begin > 1) {
    const int size = ceil_div(end - begin, warps), first = begin + threadIdx.x / 32 * size;
    float sum = 0;
    for (int i = first + threadIdx.x % 32; i < min(first + size, end); i += 32)
      sum += weights.at(i, least);
    sum = warp_reduce_sum(sum);
    if (threadIdx.x % 32 == 0) part_sums[threadIdx.x / 32] = sum;
    __syncthreads();  // Every part's sum is written before any is read.
    int chosen = 0;   // It is never an empty part, even if rounding leaves the target past the end.
    float passed = 0, before_chosen = 0;
    for (int part = 0; part < warps && passed <= target; passed += part_sums[part++])
      if (part_sums[part] > 0) chosen = part, before_chosen = passed;
    __syncthreads();  // They are read before the next pass overwrites them.
    target -= before_chosen, begin += chosen * size, end = min(begin + size, end);
  }
  return begin;
}

// The token is -1 if a logit is NaN, or the largest is infinite. If `position` is given, it picks
// this step's uniform number, and is then advanced.
__global__ void __launch_bounds__(MOST_THREADS, 1)
    kernel(const float* logits, const float* uniform, int* token, int* position, int vocabulary,
           float temperature, int top_k, float top_p) {
  wait_for_previous_kernel();
  float best = -INFINITY;
  int best_at = 0;
  auto consider = [&](float logit, int i) {
    if (isnan(logit)) logit = INFINITY;
    if (logit > best) best = logit, best_at = i;
  };
#pragma unroll 8
  for (int i = threadIdx.x; i < vocabulary / 4; i += blockDim.x) {
    const float4 four = reinterpret_cast<const float4*>(logits)[i];
    consider(four.x, 4 * i), consider(four.y, 4 * i + 1);
    consider(four.z, 4 * i + 2), consider(four.w, 4 * i + 3);
  }
  if (const int i = vocabulary / 4 * 4 + threadIdx.x; i < vocabulary) consider(logits[i], i);
  const float largest = block_reduce_max(best);
  // A float holds any index below 2^24 exactly.
  int chosen = -block_reduce_max(best == largest ? -best_at : -vocabulary);
  if (isinf(largest)) {
    chosen = -1;
  } else if (temperature > 0) {
    const Weights weights = {logits, vocabulary, largest, temperature};
    const float fraction = uniform[position ? *position : 0];
    float least = top_k < vocabulary ? weights.cutoff(top_k, true) : 0;
    if (top_p < 1) least = fmaxf(least, weights.cutoff(top_p * weights.total(least, false), false));
    chosen = draw(weights, least, fraction * weights.total(least, false));
  }
  if (threadIdx.x > 0) return;
  *token = chosen;
  if (position) ++*position;
}

}  // namespace sampling

void fused_sample(const float* logits, const float* uniforms, int* token, int* position,
                  int vocabulary, float temperature, int top_k, float top_p, cudaStream_t stream) {
  const int threads = vocabulary > 4096 ? sampling::MOST_THREADS : 64;
  launch_beside_previous(sampling::kernel, 1, threads, 0, stream, logits, uniforms, token, position,
                         vocabulary, temperature, top_k, top_p);
}

void sample(const float* logits, const float* uniform, int* token, int vocabulary,
            float temperature, int top_k, float top_p, cudaStream_t stream) {
  fused_sample(logits, uniform, token, nullptr, vocabulary, temperature, top_k, top_p, stream);
}
