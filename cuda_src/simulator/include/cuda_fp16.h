// IEEE half precision, computed in float and rounded to nearest even.
#pragma once

#include "cuda_runtime.h"

namespace cudasim {
CUDASIM_API __attribute__((const)) unsigned short half_bits(float value);
CUDASIM_API __attribute__((const)) float half_value(unsigned short bits);
}  // namespace cudasim

struct __half {
  unsigned short bits;
  __half() = default;
  CUDASIM_INLINE __half(float value) : bits(cudasim::half_bits(value)) {}
  CUDASIM_INLINE operator float() const { return cudasim::half_value(bits); }
};
struct alignas(4) __half2 {
  __half x, y;
};
typedef __half half;
typedef __half2 half2;

CUDASIM_INLINE half __float2half(float x) { return x; }
CUDASIM_INLINE half __float2half_rn(float x) { return x; }
CUDASIM_INLINE float __half2float(half x) { return x; }
CUDASIM_INLINE unsigned short __half_as_ushort(half x) { return x.bits; }
CUDASIM_INLINE half __ushort_as_half(unsigned short x) { return cudasim::from_bits<half>(x); }
CUDASIM_INLINE half2 __halves2half2(half x, half y) { return {x, y}; }
CUDASIM_INLINE half2 __floats2half2_rn(float x, float y) { return {x, y}; }
CUDASIM_INLINE half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
CUDASIM_INLINE float2 __half22float2(half2 v) { return {v.x, v.y}; }
CUDASIM_INLINE float __low2float(half2 v) { return v.x; }
CUDASIM_INLINE float __high2float(half2 v) { return v.y; }

#define CUDASIM_HALF_OPERATOR(op, name)                                                       \
  CUDASIM_INLINE half name(half a, half b) { return float(a) op float(b); }                   \
  CUDASIM_INLINE half2 name##2(half2 a, half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; } \
  CUDASIM_INLINE half operator op(half a, half b) { return name(a, b); }                      \
  CUDASIM_INLINE half& operator op##=(half & a, half b) { return a = name(a, b); }
CUDASIM_HALF_OPERATOR(+, __hadd)
CUDASIM_HALF_OPERATOR(-, __hsub)
CUDASIM_HALF_OPERATOR(*, __hmul)
CUDASIM_HALF_OPERATOR(/, __hdiv)
#undef CUDASIM_HALF_OPERATOR

CUDASIM_INLINE half __hfma(half a, half b, half c) { return fmaf(a, b, c); }
CUDASIM_INLINE half2 __hfma2(half2 a, half2 b, half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
CUDASIM_WARP_EXCHANGES(half)
