// Correct code that a careless race checker would report.
#include "expect.h"

__global__ void same_flag(int* flag) {
  __shared__ bool any;
  if (threadIdx.x == 0) any = false;
  __syncthreads();
  if (threadIdx.x % 3 == 0) any = true;
  __syncthreads();
  if (any) *flag = 1;
}

__device__ unsigned blocks_done = 0;
__global__ void last_block_sums(int* partial, int* total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x;
    __threadfence();
    is_last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
}

__global__ void locked_add(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void float_max(float* best) {
  int *bits = (int*)best, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fmaxf(threadIdx.x + blockIdx.x, __int_as_float(assumed))));
  } while (old != assumed);
}

__global__ void peek_then_max(int* best) {
  int mine = threadIdx.x * 7 % 64;
  if (mine > *best) atomicMax(best, mine);
}

__global__ void returns_early(int* out, int n) {
  __shared__ int values[64];
  int t = threadIdx.x;
  if (t >= n) return;
  values[t] = 1;
  for (int stride = n / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t >= stride) return;
    values[t] += values[t + stride];
  }
  *out = values[0];
}

__global__ void neighbouring_bytes(unsigned char* bytes) { bytes[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void hand_over(int* out) {
  __shared__ volatile int ready;
  __shared__ int message;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    message = 42;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (!ready) {}
    __threadfence_block();
    *out = message;
  }
}

struct Body { double mass; struct Place { double x, y; } place; };
__global__ void copy_places(Body* bodies) { bodies[threadIdx.x + 4].place = bodies[threadIdx.x].place; }

int main() {
  int *out = managed<int>(8), *partial = managed<int>(8);
  float* best = managed<float>(1);
  unsigned char* bytes = managed<unsigned char>(21);
  same_flag<<<3, 64>>>(out);
  last_block_sums<<<8, 32>>>(partial, out + 1);
  locked_add<<<2, 40>>>(out + 2, out + 3);
  float_max<<<2, 64>>>(best);
  peek_then_max<<<2, 64>>>(out + 4);
  returns_early<<<1, 64>>>(out + 5, 32);
  neighbouring_bytes<<<3, 7>>>(bytes);
  hand_over<<<1, 64>>>(out + 6);
  cudaDeviceSynchronize();
  copy_places<<<1, 4>>>(managed<Body>(8));
  cudaDeviceSynchronize();
  EXPECT(out[0] == 1 && out[1] == 28 && out[3] == 80 && out[4] == 63 && out[5] == 32 && out[6] == 42);
  EXPECT(*best == 64 && bytes[20] == 1);
  return finish();
}
