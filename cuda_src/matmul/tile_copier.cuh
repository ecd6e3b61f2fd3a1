// One thread's part in copying successive tiles of A and B into shared memory.
//
// start() sets a copy going and finish() completes it, with arithmetic in between. From Ampere on
// the hardware copies by itself. On older cards the values wait in registers.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <type_traits>

template <int BM, int BN, int BK>
struct alignas(16) Stage {
  float a[BK][BM + 4];  // transposed, and padded so that the copies meet no bank conflicts
  float b[BK][BN];
};

// B moves WIDTH floats at a time: 4 if its rows are aligned, else 1.
template <int BM, int BN, int BK, int THREADS, int WIDTH>
class TileCopier {
  using Tiles = Stage<BM, BN, BK>;
  using Wide = std::conditional_t<WIDTH == 4, float4, float>;
  // One pass of the block covers A_ROWS x 8 of A, or B_ROWS whole rows of B.
  static constexpr int A_ROWS = THREADS / 8, A_PASSES = BM / A_ROWS;
  static constexpr int B_ROWS = THREADS * WIDTH / BN, B_PASSES = BK / B_ROWS;
  static_assert(BK % 8 == 0, "BK must be a multiple of 8");
  static_assert(A_PASSES * A_ROWS == BM && B_PASSES * B_ROWS == BK && THREADS * WIDTH % BN == 0,
                "the threads must cover the tiles evenly: try other powers of two");

 public:
  // The first tile starts at k0 <= 0, so that it alone is partial and the loop needs no guards.
  // Rows and columns past the edge repeat the last one: their outputs are never stored.
  __device__ __forceinline__ TileCopier(const float* a, const float* b, int m, int n, int k,
                                        int row0, int col0, int k0)
      : a_row(threadIdx.x / 8),
        a_col(threadIdx.x % 8),
        b_row(threadIdx.x * WIDTH / BN),
        b_col(threadIdx.x * WIDTH % BN),
        b_pitch(n) {
#pragma unroll
    for (int i = 0; i < A_PASSES; ++i)
      a_next[i] = a + size_t(min(row0 + a_row + i * A_ROWS, m - 1)) * k + (k0 + a_col);
    b_next = b + ptrdiff_t(k0 + b_row) * n + min(col0 + b_col, n - WIDTH);
  }

  __device__ __forceinline__ void copy_first(Tiles& tiles, int k0) {
    for_each_piece(tiles, [&](auto* to, auto* from, auto&, int step) {
      *to = k0 + step >= 0 ? *from : std::remove_pointer_t<decltype(to)>{};
    });
    advance();
  }

#if __CUDA_ARCH__ >= 800
  __device__ __forceinline__ void start(Tiles& tiles) {
    for_each_piece(tiles, [](auto* to, auto* from, auto&, int) {
      __pipeline_memcpy_async(to, from, sizeof *to);
    });
    advance();
  }
  __device__ __forceinline__ void finish(Tiles&) {}
#else
  __device__ __forceinline__ void start(Tiles& tiles) {
    for_each_piece(tiles, [](auto*, auto* from, auto& held, int) { held = *from; });
    advance();
  }
  __device__ __forceinline__ void finish(Tiles& tiles) {
    for_each_piece(tiles, [](auto* to, auto*, auto& held, int) { *to = held; });
  }
#endif

 private:
  // Calls copy(destination, source, a register for the value, its step along k).
  template <class Copy>
  __device__ __forceinline__ void for_each_piece(Tiles& tiles, Copy copy) {
#pragma unroll
    for (int i = 0; i < A_PASSES; ++i)
#pragma unroll
      for (int j = 0; j < BK; j += 8)
        copy(&tiles.a[a_col + j][a_row + i * A_ROWS], a_next[i] + j, a_held[i][j / 8], a_col + j);
#pragma unroll
    for (int i = 0; i < B_PASSES; ++i)
      copy(reinterpret_cast<Wide*>(&tiles.b[b_row + i * B_ROWS][b_col]),
           reinterpret_cast<const Wide*>(b_next + i * B_ROWS * b_pitch), b_held[i],
           b_row + i * B_ROWS);
  }

  __device__ __forceinline__ void advance() {
#pragma unroll
    for (int i = 0; i < A_PASSES; ++i) a_next[i] += BK;
    b_next += BK * b_pitch;
  }

  int a_row, a_col, b_row, b_col;
  size_t b_pitch;
  const float *a_next[A_PASSES], *b_next;
  float a_held[A_PASSES][BK / 8];
  Wide b_held[B_PASSES];
};
