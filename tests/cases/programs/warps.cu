// Shuffles, votes, warp-level barriers, cooperative groups and maths.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "expect.h"
namespace cg = cooperative_groups;

__global__ void exchange() {
  __shared__ int slots[64];
  int t = threadIdx.x, lane = t % warpSize, sum = lane;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  assert(__shfl_sync(~0u, sum, 0) == 496);
  assert(__shfl_up_sync(~0u, lane, 1, 8) == (lane % 8 ? lane - 1 : lane));
  assert(__shfl_xor_sync(~0u, 0.5 * lane, 1) == 0.5 * (lane ^ 1));
  unsigned odd = __ballot_sync(~0u, lane % 2);
  assert(odd == 0xaaaaaaaa && __any_sync(~0u, lane == 3) && !__all_sync(~0u, lane));
  assert(__popc(__match_any_sync(~0u, lane / 4)) == 4);
  if (lane % 2) assert(__shfl_sync(odd, lane, 1) == 1);

  slots[t] = t;
  __syncwarp();
  int neighbour = slots[t ^ 1];
  __syncwarp();
  slots[t] = neighbour;
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  tile.sync();
  assert(slots[t ^ 7] == (t ^ 6) && tile.shfl(t, 0) == t / 8 * 8);
  assert(__syncthreads_count(t < 10) == 10 && __syncthreads_or(t == 63) && !__syncthreads_and(t));
  cg::this_thread_block().sync();
}

__global__ void maths(float one) {
  assert(fabsf(rsqrtf(4 * one) - 0.5f) < 1e-6f && fabsf(__expf(one) - 2.7182818f) < 1e-5f);
  assert(__float2int_rn(2.5f * one) == 2 && __saturatef(2 * one) == 1 && __clz(1) == 31 && __ffs(8) == 4);
  assert(__half2float(__float2half(2049 * one)) == 2048 && isinf(__half2float(__float2half(7e4f * one))));
  assert(__half2float(__float2half(1e-7f * one)) == 0x1p-23f);
}

int main() {
  exchange<<<2, 64>>>();
  maths<<<1, 1>>>(1);
  return finish();
}
