// A thread's own array, moved between two margins that nothing may touch.
#pragma once

#include "kernel.h"

namespace cudasim {

constexpr size_t local_margin = 128;

struct LocalArray {
  LocalArray* outer;
  char* start;
  size_t bytes, element_bytes;
  const char* name;
};
CUDASIM_API void enter_local_array(LocalArray& entry, char* start, const volatile void* initial,
                                   size_t bytes, size_t element_bytes, const char* name);
CUDASIM_API void leave_local_array(LocalArray& entry);

// Moving takes twice the room, so a large array stays where it is.
template <class T, bool Moves = std::is_trivially_copyable_v<T> && sizeof(T) <= 4096>
struct Guarded {
  LocalArray entry;
  alignas(16) alignas(T) char room[sizeof(T) + 2 * local_margin];

  CUDASIM_INLINE Guarded(T& initial, const char* name) {
    enter_local_array(entry, room + local_margin, &initial, sizeof(T),
                      sizeof(std::remove_all_extents_t<T>), name);
  }
  CUDASIM_INLINE ~Guarded() { leave_local_array(entry); }
  CUDASIM_INLINE T& array(T&) { return *reinterpret_cast<T*>(room + local_margin); }
};

template <class T>
struct Guarded<T, false> {
  CUDASIM_INLINE Guarded(T&, const char*) {}
  CUDASIM_INLINE T& array(T& original) { return original; }
};

CUDASIM_API void stop_at_index(long long index, long extent);

// The compiler's own check lets a reference be bound to the element just past the end.
template <class Array, class Index>
CUDASIM_INLINE constexpr Index not_the_end(Index index) {
  constexpr size_t extent = std::extent_v<std::remove_reference_t<Array>>;
  if constexpr (extent && std::is_integral_v<Index>)
    if (size_t(index) == extent) stop_at_index(index, extent);
  return index;
}

}  // namespace cudasim
