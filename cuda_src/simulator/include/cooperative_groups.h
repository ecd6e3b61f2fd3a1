// Blocks and warp-sized tiles as objects. Blocks run one at a time, so a grid cannot sync.
#pragma once

#include "cuda_runtime.h"

namespace cooperative_groups {

struct thread_block {
  static CUDASIM_INLINE void sync(CUDASIM_CALLER) { __syncthreads(file, line); }
  static unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

template <unsigned Size>
struct thread_block_tile {
  static_assert(Size <= 32, "the simulator does not support tiles wider than a warp");
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static unsigned meta_group_rank() { return thread_block::thread_rank() / Size; }
  static unsigned meta_group_size() { return (thread_block::size() + Size - 1) / Size; }
  static CUDASIM_INLINE void sync(const char* = nullptr, int = 0) { __syncwarp(mask()); }
  template <class T>
  static CUDASIM_INLINE T shfl(T value, int lane) {
    return __shfl_sync(mask(), value, lane, Size);
  }
  template <class T>
  static CUDASIM_INLINE T shfl_up(T value, int delta) {
    return __shfl_up_sync(mask(), value, delta, Size);
  }
  template <class T>
  static CUDASIM_INLINE T shfl_down(T value, int delta) {
    return __shfl_down_sync(mask(), value, delta, Size);
  }
  template <class T>
  static CUDASIM_INLINE T shfl_xor(T value, int lanes) {
    return __shfl_xor_sync(mask(), value, lanes, Size);
  }
  static CUDASIM_INLINE int any(int vote) { return __any_sync(mask(), vote); }
  static CUDASIM_INLINE int all(int vote) { return __all_sync(mask(), vote); }
  static CUDASIM_INLINE unsigned ballot(int vote) {
    return __ballot_sync(mask(), vote) >> first_lane();
  }

 private:
  static unsigned first_lane() { return thread_block::thread_rank() % 32 / Size * Size; }
  static unsigned mask() { return ~0u >> (32 - Size) << first_lane(); }
};

struct grid_group {
  static size_t block_rank() {
    return blockIdx.x + size_t(gridDim.x) * (blockIdx.y + size_t(gridDim.y) * blockIdx.z);
  }
  static size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
  static size_t thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static size_t size() { return num_blocks() * thread_block::size(); }
  static size_t num_threads() { return size(); }
  template <bool Supported = false>
  static void sync(const char* = nullptr, int = 0) {
    static_assert(Supported, "the simulator does not support grid-wide sync");
  }
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
template <unsigned Size, class Parent>
thread_block_tile<Size> tiled_partition(const Parent&) {
  return {};
}
template <class Group>
CUDASIM_INLINE void sync(const Group& group, CUDASIM_CALLER) {
  group.sync(file, line);
}

}  // namespace cooperative_groups
