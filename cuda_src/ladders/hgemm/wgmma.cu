// As clustered, but tuned and complete. The TMA also stores the results, a warpgroup queues one
// stage's wgmmas behind another's, and long sums keep the accuracy rule. It takes transposed
// operands and stacks, and picks a smaller tile, or slices k, where large tiles would leave SMs
// idle.
#include <algorithm>
#include <cmath>

#include "wgmma.cuh"

namespace {

using Large = Tiling<128, 256, 4, 2>;
using Medium = Tiling<128, 128, 6, 1>;
using Small = Tiling<64, 128, 8, 1>;

struct Gemm {
  MatrixStack<Input> a, b;  // These are as stored, so a transposed A has k rows.
  Result* c;
  int m, n, k, count;
  bool a_transposed, b_transposed;
};

int sm_count() {
  static const int count = device_attribute(cudaDevAttrMultiProcessorCount);
  return count;
}

template <class T>
TileCoord tiles_of(const Gemm& gemm) {
  return {ceil_div(gemm.m, T::BM * T::CLUSTER), ceil_div(gemm.n, T::BN)};
}

// Estimates the time in clock cycles, from that of one stage. Slices must be stored and added.
template <class T>
double cycles(const Gemm& gemm, int stage_cycles, int slices = 1) {
  const TileCoord tiles = tiles_of<T>(gemm);
  const int64_t blocks = int64_t(tiles.m) * tiles.n * T::CLUSTER * gemm.count * slices;
  const double outputs = double(gemm.m) * gemm.n * gemm.count;
  return double(ceil_div(blocks, sm_count())) * (ceil_div(gemm.k, BK * slices) + 2) * stage_cycles +
         (slices > 1 ? 15000 + outputs * slices / 200 : 0);
}

// Each thread adds the slices of one output, in a fixed order.
__global__ void reduce_slices(const float* partials, Result* c, size_t outputs, int slices) {
  const size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (at >= outputs) return;
  float sum = 0;
#pragma unroll 8
  for (int slice = 0; slice < slices; ++slice) sum += partials[slice * outputs + at];
  c[at] = Result(sum);
}

template <class T, Major A, Major B>
void launch_kernel(const GemmParams& p, cudaStream_t stream) {
  constexpr int bytes = sizeof(typename T::SharedStorage);
  static const cudaError_t status =
      cudaFuncSetAttribute(wgmma_gemm<T, A, B>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  CHECK(status);
  const int waves = ceil_div(p.work_tiles, sm_count() / T::CLUSTER);
  const int clusters = ceil_div(p.work_tiles, waves);  // More would end no sooner.
  launch_dependent(wgmma_gemm<T, A, B>, clusters * T::CLUSTER, T::THREADS, bytes, stream, p);
}

template <class T>
void launch(const Gemm& gemm, int slices, cudaStream_t stream) {
  const int m = gemm.m, n = gemm.n, k = gemm.k;
  GemmParams p{make_tensor_map(gemm.a, 64), make_tensor_map(gemm.b, 64)};
  p.c = {gemm.c, m, n};
  p.has_c_map = is_aligned(gemm.c) && n * sizeof(Result) % 16 == 0;
  if (p.has_c_map)
    p.c_map = make_tensor_map(MatrixStack<Result>::dense(gemm.c, gemm.count, m, n), rows_per_warp);
  p.tiles = tiles_of<T>(gemm);
  p.k = k;
  p.slice_length = ceil_div(k, BK * slices) * BK;
  p.slices = ceil_div(k, p.slice_length);
  p.work_tiles = p.tiles.m * p.tiles.n * p.slices * gemm.count;
  // A run's bias is up to 1/11 of its length, in the units in which the rule allows 2 sqrt(k) + 8.
  // A float32 result gets a margin. A 16-bit one needs none, as its rounding is far larger.
  p.run_length = ceil_div(int(std::sqrt(k)), sizeof(Result) == 4 ? 4 : 3) * BK;
  p.a_is_stack = gemm.a.count > 1;
  p.b_is_stack = gemm.b.count > 1;
  const size_t outputs = size_t(m) * n * gemm.count;
  const Workspace<float> partials(p.slices > 1 ? outputs * p.slices : 0, stream);
  p.partials = partials.data();

  constexpr Major K = Major::K, MN = Major::MN;
  if (gemm.a_transposed)
    (gemm.b_transposed ? launch_kernel<T, MN, K> : launch_kernel<T, MN, MN>)(p, stream);
  else
    (gemm.b_transposed ? launch_kernel<T, K, K> : launch_kernel<T, K, MN>)(p, stream);
  if (p.slices > 1)
    reduce_slices<<<ceil_div(outputs, 256), 256, 0, stream>>>(p.partials, gemm.c, outputs,
                                                              p.slices);
  CHECK(cudaGetLastError());
}

void launch_best(const Gemm& gemm, cudaStream_t stream) {
  // A large tile's stage keeps the tensor cores busy. A smaller one waits for the L2 cache too.
  const double large = cycles<Large>(gemm, 1024), medium = cycles<Medium>(gemm, 600);
  auto small = [&](int slices) { return cycles<Small>(gemm, 400, slices); };
  int slices = 1;
  for (int more = 2; more <= 64; more *= 2)
    if (small(more) < small(slices)) slices = more;
  if (small(slices) < std::min(large, medium)) return launch<Small>(gemm, slices, stream);
  if (medium < large) return launch<Medium>(gemm, 1, stream);
  launch<Large>(gemm, 1, stream);
}

}  // namespace

// An operand whose step is 0 is one matrix for the whole batch.
void strided_wgmma(const Input* a, const Input* b, Result* c, int m, int n, int k, int count,
                   bool a_transposed, bool b_transposed, int64_t a_step, int64_t b_step,
                   cudaStream_t stream) {
  const AlignedOperand a_rows(a, a_step ? count : 1, a_transposed ? k : m, a_transposed ? m : k,
                              stream);
  const AlignedOperand b_rows(b, b_step ? count : 1, b_transposed ? n : k, b_transposed ? k : n,
                              stream);
  launch_best({a_rows.stack, b_rows.stack, c, m, n, k, count, a_transposed, b_transposed}, stream);
}

void hgemm_wgmma(const Input* a, const Input* b, Result* c, int m, int n, int k,
                 cudaStream_t stream) {
  strided_wgmma(a, b, c, m, n, k, 1, false, false, 0, 0, stream);
}
