// Carries any value of up to 8 bytes across the boundary to the runtime.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "keywords.h"

namespace cudasim {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t,
                                  std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

template <class T>
CUDASIM_INLINE uint64_t to_bits(T value) {
  return __builtin_bit_cast(BitsOf<T>, value);
}

template <class T>
CUDASIM_INLINE T from_bits(uint64_t bits) {
  return __builtin_bit_cast(T, static_cast<BitsOf<T>>(bits));
}

}  // namespace cudasim
