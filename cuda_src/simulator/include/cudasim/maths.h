// Maths that CUDA adds to the C library. The fast intrinsics are computed at full precision.
#pragma once

#include <limits.h>
#include <math.h>

#include "bits.h"

#define CUDASIM_MIN_MAX(Result, A, B)                                           \
  CUDASIM_INLINE Result min(A a, B b) { return (Result)b < (Result)a ? b : a; } \
  CUDASIM_INLINE Result max(A a, B b) { return (Result)b > (Result)a ? b : a; }
#define CUDASIM_INTEGER_MIN_MAX(T)                    \
  CUDASIM_MIN_MAX(T, T, T)                            \
  CUDASIM_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  CUDASIM_MIN_MAX(unsigned T, T, unsigned T)          \
  CUDASIM_MIN_MAX(unsigned T, unsigned T, T)
CUDASIM_INTEGER_MIN_MAX(int)
CUDASIM_INTEGER_MIN_MAX(long)
CUDASIM_INTEGER_MIN_MAX(long long)
#undef CUDASIM_INTEGER_MIN_MAX
#undef CUDASIM_MIN_MAX

CUDASIM_INLINE float min(float a, float b) { return fminf(a, b); }
CUDASIM_INLINE float max(float a, float b) { return fmaxf(a, b); }
CUDASIM_INLINE double min(double a, double b) { return fmin(a, b); }
CUDASIM_INLINE double max(double a, double b) { return fmax(a, b); }
CUDASIM_INLINE double min(float a, double b) { return fmin(a, b); }
CUDASIM_INLINE double max(float a, double b) { return fmax(a, b); }
CUDASIM_INLINE double min(double a, float b) { return fmin(a, b); }
CUDASIM_INLINE double max(double a, float b) { return fmax(a, b); }
CUDASIM_INLINE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
CUDASIM_INLINE unsigned umax(unsigned a, unsigned b) { return max(a, b); }

// Macros, because some versions of the C library declare these names themselves.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define rsqrtf(x) cudasim_rsqrt<float>(x)
#define rsqrt(x) cudasim_rsqrt(x)
#define sinpif(x) cudasim_sinpi<float>(x)
#define cospif(x) cudasim_cospi<float>(x)
#define sinpi(x) cudasim_sinpi(x)
#define cospi(x) cudasim_cospi(x)

template <class T>
CUDASIM_INLINE auto cudasim_rsqrt(T x) {
  return 1 / sqrt(x);
}
template <class T>
CUDASIM_INLINE T cudasim_sinpi(T x) {
  return T(sin(M_PI * x));
}
template <class T>
CUDASIM_INLINE T cudasim_cospi(T x) {
  return T(cos(M_PI * x));
}

CUDASIM_INLINE void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x), *cosine = cospif(x);
}
CUDASIM_INLINE float normcdff(float x) { return 0.5f * erfcf(-x * float(M_SQRT1_2)); }
CUDASIM_INLINE double normcdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }
CUDASIM_INLINE float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
CUDASIM_INLINE float rcbrtf(float x) { return 1 / cbrtf(x); }
CUDASIM_INLINE float fdividef(float a, float b) { return a / b; }
CUDASIM_INLINE float __fdividef(float a, float b) { return a / b; }
CUDASIM_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
CUDASIM_INLINE float __fadd_rn(float a, float b) { return a + b; }
CUDASIM_INLINE float __fsub_rn(float a, float b) { return a - b; }
CUDASIM_INLINE float __fmul_rn(float a, float b) { return a * b; }
CUDASIM_INLINE float __fdiv_rn(float a, float b) { return a / b; }
CUDASIM_INLINE float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
CUDASIM_INLINE float __frcp_rn(float x) { return 1 / x; }
CUDASIM_INLINE float __fsqrt_rn(float x) { return sqrtf(x); }
CUDASIM_INLINE float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }
CUDASIM_INLINE double __dadd_rn(double a, double b) { return a + b; }
CUDASIM_INLINE double __dmul_rn(double a, double b) { return a * b; }
CUDASIM_INLINE double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

CUDASIM_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
CUDASIM_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
CUDASIM_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
CUDASIM_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
CUDASIM_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
CUDASIM_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

// Conversions saturate, and turn NaN into zero.
CUDASIM_INLINE int __double2int_rz(double x) {
  return x != x ? 0 : int(fmin(fmax(x, INT_MIN), INT_MAX));
}
CUDASIM_INLINE int __float2int_rz(float x) { return __double2int_rz(x); }
CUDASIM_INLINE int __float2int_rn(float x) { return __float2int_rz(rintf(x)); }
CUDASIM_INLINE int __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
CUDASIM_INLINE int __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
CUDASIM_INLINE unsigned __float2uint_rz(float x) { return unsigned(fmin(fmax(x, 0), UINT_MAX)); }
CUDASIM_INLINE unsigned __float2uint_rn(float x) { return __float2uint_rz(rintf(x)); }
CUDASIM_INLINE int __double2int_rn(double x) { return __double2int_rz(rint(x)); }
CUDASIM_INLINE int __double2int_rd(double x) { return __double2int_rz(floor(x)); }
CUDASIM_INLINE int __double2int_ru(double x) { return __double2int_rz(ceil(x)); }
CUDASIM_INLINE float __int2float_rn(int x) { return float(x); }
CUDASIM_INLINE float __uint2float_rn(unsigned x) { return float(x); }
CUDASIM_INLINE float __double2float_rn(double x) { return float(x); }

CUDASIM_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
CUDASIM_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
CUDASIM_INLINE int __ffs(int x) { return __builtin_ffs(x); }
CUDASIM_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
CUDASIM_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
CUDASIM_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
CUDASIM_INLINE unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}
CUDASIM_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
CUDASIM_INLINE int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
CUDASIM_INLINE int __mulhi(int a, int b) { return int(int64_t(a) * b >> 32); }
CUDASIM_INLINE unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t(a) * b >> 32); }
CUDASIM_INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
