// Chooses the pipelined kernel's tile. Large tiles reuse more, but need a large C to keep every
// multiprocessor busy.
#include "pipelined.cuh"

namespace {

// The share of the GPU's time that goes on real outputs, when blocks run in waves.
double busy_share(int m, int n, int bm, int bn) {
  static const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  double waves = ceil(double(ceil_div(m, bm)) * ceil_div(n, bn) / multiprocessors);
  return double(m) * n / (waves * multiprocessors * bm * bn);
}

}  // namespace

void matmul_pipelined(const float* a, const float* b, float* c, int m, int n, int k,
                      cudaStream_t stream) {
  constexpr double small_tile_speed = 0.85;  // relative to the large one, with both fully busy
  if (busy_share(m, n, 128, 256) >= small_tile_speed * busy_share(m, n, 64, 128))
    launch_pipelined<128, 256, 16, 8, 16>(a, b, c, m, n, k, stream);
  else
    launch_pipelined<64, 128, 16, 8, 8>(a, b, c, m, n, k, stream);
}
