// Tensor-core fragments: 16 x 16 x 16, FP16 inputs, FP32 sums.
// Here each lane holds 8 neighbouring elements in memory order. A GPU's layout is unspecified.
#pragma once

#include "cuda_fp16.h"

namespace cudasim {
struct FragmentProduct {
  const half *a, *b;
  bool a_by_rows, b_by_rows;
  const float* addend;
  float* result;
};
CUDASIM_API void multiply_fragments(const FragmentProduct& product);
// Checks the alignment rules and joins the warp. Returns the caller's lane.
CUDASIM_API int begin_fragment_access(const void* tile, size_t stride_bytes);
}  // namespace cudasim

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  static_assert(
      M == 16 && N == 16 && K == 16 &&
          std::is_same_v<T, std::conditional_t<std::is_same_v<Use, accumulator>, float, half>>,
      "the simulator does not support this wmma fragment: it has 16x16x16, half inputs and float "
      "sums");
  static constexpr int num_elements = 8;
  alignas(16) T x[num_elements];
};
using Sums = fragment<accumulator, 16, 16, 16, float>;

template <class Fragment, class T>
CUDASIM_INLINE void fill_fragment(Fragment& filled, T value) {
  for (auto& element : filled.x) element = value;
}

template <class Use, class Layout>
CUDASIM_INLINE void load_matrix_sync(fragment<Use, 16, 16, 16, half, Layout>& loaded,
                                     const half* tile, unsigned stride) {
  int lane = cudasim::begin_fragment_access(tile, stride * sizeof(half));
  *reinterpret_cast<uint4*>(loaded.x) =
      *reinterpret_cast<const uint4*>(tile + lane / 2 * size_t(stride) + lane % 2 * 8);
  __syncwarp();
}

CUDASIM_INLINE size_t sum_offset(int lane, int element, size_t stride, layout_t layout) {
  size_t row = lane / 2, column = lane % 2 * 8 + element;
  return layout == mem_row_major ? row * stride + column : column * stride + row;
}

CUDASIM_INLINE void load_matrix_sync(Sums& sums, const float* tile, unsigned stride,
                                     layout_t layout) {
  int lane = cudasim::begin_fragment_access(tile, stride * sizeof(float));
  for (int i = 0; i < 8; ++i) sums.x[i] = tile[sum_offset(lane, i, stride, layout)];
  __syncwarp();
}

CUDASIM_INLINE void store_matrix_sync(float* tile, const Sums& sums, unsigned stride,
                                      layout_t layout) {
  int lane = cudasim::begin_fragment_access(tile, stride * sizeof(float));
  for (int i = 0; i < 8; ++i) tile[sum_offset(lane, i, stride, layout)] = sums.x[i];
  __syncwarp();
}

template <class LayoutA, class LayoutB>
CUDASIM_INLINE void mma_sync(Sums& result, const fragment<matrix_a, 16, 16, 16, half, LayoutA>& a,
                             const fragment<matrix_b, 16, 16, 16, half, LayoutB>& b,
                             const Sums& addend) {
  cudasim::multiply_fragments({a.x, b.x, std::is_same_v<LayoutA, row_major>,
                               std::is_same_v<LayoutB, row_major>, addend.x, result.x});
}

}  // namespace nvcuda::wmma
