// Tensor cores round their sums towards zero. If the products have one sign, that bias grows with k
// until it breaks the accuracy rule. The usual fix is to add the accumulators to a second set from
// time to time, but 128 sums leave a thread too few registers for that.
//
// So from time to time each sum's leading bits move into a bfloat16, which takes half a register.
// The accumulator keeps the exact remainder, and as that is small, so are its rounding errors.
#pragma once

#include "../../common/element_types.cuh"

template <int SUMS>
struct SplitSums {
  float low[SUMS];  // These are wgmma's accumulators.
  unsigned high[SUMS / 2];

  // Undoes a split, so that `low` holds the whole sums.
  __device__ __forceinline__ void join() {
#pragma unroll
    for (int i = 0; i < SUMS; i += 2) {
      const float2 pair = unpack_pair<__nv_bfloat16>(high[i / 2]);
      low[i] += pair.x;
      low[i + 1] += pair.y;
    }
  }

  // `low` must hold the whole sums. An infinite one stays in `low`, as inf - inf would be NaN.
  __device__ __forceinline__ void split() {
#pragma unroll
    for (int i = 0; i < SUMS; i += 2) {
      asm("cvt.rn.satfinite.bf16x2.f32 %0, %1, %2;"
          : "=r"(high[i / 2])
          : "f"(low[i + 1]), "f"(low[i]));
      const float2 pair = unpack_pair<__nv_bfloat16>(high[i / 2]);
      low[i] -= pair.x;
      low[i + 1] -= pair.y;
    }
  }
};
