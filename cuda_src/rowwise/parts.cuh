// The part of a row that one thread keeps on the chip. Both kinds have the same three methods:
//   each(f, arrays...)   calls f(value, array[column]...) on each value, which f may change
//   sum(x), max(x)       combine x over the threads that share the row
#pragma once

#include "reductions.cuh"

// A team is the blockDim.x threads that share a row: some lanes of a warp, or a whole block.
struct Team {
  __device__ static float sum(float value) {
    return blockDim.x <= 32 ? warp_sum(value, blockDim.x) : block_sum(value);
  }
  __device__ static float max(float value) {
    return blockDim.x <= 32 ? warp_max(value, blockDim.x) : block_max(value);
  }
};

// What one load or store moves.
template <int WIDTH>
struct alignas(WIDTH * sizeof(float)) Pack {
  float values[WIDTH];
};

// COUNT packs of the columns from `first` to `end`, dealt out to the team in turn.
template <int WIDTH, int COUNT>
struct InRegisters : Team {
  Pack<WIDTH> packs[COUNT];
  int first, end;

  __device__ InRegisters(const float* row, int first, int end) : first(first), end(end) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i) packs[i] = column(i) < end ? load(row, i) : Pack<WIDTH>{};
  }

  template <class F, class... Arrays>
  __device__ void each(F f, Arrays... arrays) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
      if (column(i) < end) each_of_pack(f, packs[i], load(arrays, i)...);
  }

  __device__ void store(float* row) const {
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
      if (column(i) < end) *reinterpret_cast<Pack<WIDTH>*>(row + column(i)) = packs[i];
  }

  __device__ int length() const { return end - first; }

 private:
  __device__ int column(int i) const { return first + (i * blockDim.x + threadIdx.x) * WIDTH; }
  __device__ Pack<WIDTH> load(const float* array, int i) const {
    return *reinterpret_cast<const Pack<WIDTH>*>(array + column(i));
  }
  template <class F, class... Packs>
  __device__ static void each_of_pack(F f, Pack<WIDTH>& pack, Packs... others) {
#pragma unroll
    for (int j = 0; j < WIDTH; ++j) f(pack.values[j], others.values[j]...);
  }
};

// A whole short row, which its thread shares with nobody.
struct InShared {
  float* row;
  int cols;

  template <class F, class... Arrays>
  __device__ void each(F f, Arrays... arrays) {
    for (int col = 0; col < cols; ++col) f(row[col], arrays[col]...);
  }
  __device__ static float sum(float value) { return value; }
  __device__ static float max(float value) { return value; }
  __device__ int length() const { return cols; }
};
