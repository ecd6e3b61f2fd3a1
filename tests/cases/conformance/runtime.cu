// The runtime API: limits, errors and unusual arguments.

#include "probe.h"

__global__ void nothing() {}
__global__ void put(int* p) { *p = 7; }
__global__ void both_shared(int* out) {
  __shared__ int fixed[8192];
  extern __shared__ int sized[];
  fixed[threadIdx.x] = sized[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = fixed[31 - threadIdx.x] + sized[31 - threadIdx.x];
}
__global__ void __launch_bounds__(256) bounded(int* out) {
  if (!threadIdx.x) *out = 1;
}
__global__ void trap() { __trap(); }
__global__ void hoard(int* out) {
  volatile int mine[150 << 10];
  mine[out[0]] = 1, out[1] = mine[out[2]];
}

int main() {
  probe("600 KB of local memory", [] { hoard<<<1, 1>>>(managed<int>()), printf("%s", finish()); });
  probe("32 KB static + 32 KB dynamic shared, no opt-in",
        [] { both_shared<<<1, 32, 32 << 10>>>(managed<int>()), printf("%s", finish()); });
  probe("static + opt-in beyond the card's limit", [] {
    int most;
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    printf("%s", name(cudaFuncSetAttribute(both_shared, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           most)));
  });
  probe("occupancy respects static shared memory", [] {
    int blocks, room;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, both_shared, 32, 0);
    cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
    printf("%d", blocks * (32 << 10) <= room);
  });
  probe("MaxPotentialBlockSize under __launch_bounds__(256), then launch", [] {
    int grid, block;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded);
    bounded<<<1, block>>>(managed<int>()), printf("%d %s", block, finish());
  });
  probe("launch with 1025 threads, 0 blocks, beyond __launch_bounds__", [] {
    nothing<<<1, 1025>>>(), printf("%s ", finish());
    nothing<<<0, 1>>>(), printf("%s ", finish());
    bounded<<<1, 512>>>(managed<int>()), printf("%s", finish());
  });
  probe("cudaMalloc after a fault and cudaDeviceReset", [] {
    void* p;
    put<<<1, 1>>>(nullptr), printf("%s ", finish());
    printf("%s ", name(cudaDeviceReset())), printf("%s", name(cudaMalloc(&p, 4)));
  });
  probe("__trap", [] { trap<<<1, 1>>>(), printf("%s", finish()); });
  probe("kernel writes cudaHostRegister memory", [] {
    int* p = (int*)aligned_alloc(4096, 4096);
    *p = 0, cudaHostRegister(p, 4096, cudaHostRegisterDefault);
    put<<<1, 1>>>(p), printf("%s ", finish()), printf("%d", *p);
  });
  probe("copies from inside registered memory, out of its end, and into its start", [] {
    char *host = (char*)aligned_alloc(4096, 4 * 4096), *device;
    cudaMalloc(&device, 4 * 4096), cudaHostRegister(host + 4096, 100, cudaHostRegisterDefault);
    printf("%s ", name(cudaMemcpyAsync(device, host + 4096, 100, cudaMemcpyHostToDevice)));
    printf("%s ", name(cudaMemcpyAsync(device, host + 4096, 104, cudaMemcpyHostToDevice)));
    printf("%s ", name(cudaMemcpy(host + 4096, device, 8192, cudaMemcpyDeviceToHost)));
    printf("%s", name(cudaMemcpyAsync(device, host, 4100, cudaMemcpyHostToDevice)));
  });
  probe("cudaMallocManaged(0), cudaHostUnregister of unregistered, prefetch of cudaMalloc memory",
        [] {
          void* p;
          int local;
          printf("%s ", name(cudaMallocManaged(&p, 0))),
              printf("%s ", name(cudaHostUnregister(&local)));
          cudaMalloc(&p, 4096);
#if CUDART_VERSION >= 13000
          printf("%s", name(cudaMemPrefetchAsync(
                           p, 4096, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0)));
#else
    printf("%s", name(cudaMemPrefetchAsync(p, 4096, 0)));
#endif
        });
  probe("device to device, said HostToDevice; said DeviceToHost; cudaMemset2D wider than its pitch",
        [] {
          char *a, *b;
          cudaMalloc(&a, 256), cudaMalloc(&b, 256), cudaMemset(a, 0, 256);
          printf("%s ", name(cudaMemcpy(b, a, 4, cudaMemcpyHostToDevice)));
          printf("%s ", name(cudaMemcpy(b, a, 4, cudaMemcpyDeviceToHost)));
          printf("%s", name(cudaMemset2D(a, 8, 0, 16, 2)));
        });
}
