// Programmatic dependent launch, which Hopper added. A kernel starts while the one before it is
// still running, so that its launch and its first loads of weights overlap that kernel's work.
// Without -DDEPENDENT_LAUNCH these are ordinary launches, and the device functions do nothing.
#pragma once

#include "../runtime/check.h"

#if defined(DEPENDENT_LAUNCH) && __CUDA_ARCH__ >= 900

// Until this returns, a kernel may write nothing, and read nothing that the previous one writes.
__device__ __forceinline__ void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}

// The next kernel starts once every block has called this, or has ended.
__device__ __forceinline__ void let_next_kernel_start() {
  asm volatile("griddepcontrol.launch_dependents;");
}

// Both the address and the size must be multiples of 16.
__device__ __forceinline__ void prefetch_to_l2(const void* address, unsigned bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
}

#else

__device__ __forceinline__ void wait_for_previous_kernel() {}
__device__ __forceinline__ void let_next_kernel_start() {}
__device__ __forceinline__ void prefetch_to_l2(const void*, unsigned) {}

#endif

// For a kernel that calls wait_for_previous_kernel().
template <class... Parameters, class... Arguments>
void launch_dependent(void (*kernel)(Parameters...), dim3 grid, int threads, size_t shared_bytes,
                      cudaStream_t stream, Arguments... arguments) {
#ifdef DEPENDENT_LAUNCH
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {grid, dim3(threads), shared_bytes, stream, &overlap, 1};
  CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
#else
  kernel<<<grid, threads, shared_bytes, stream>>>(arguments...);
  CHECK(cudaGetLastError());
#endif
}

// The same, for a kernel whose blocks should run beside the previous kernel's. Two kernels share an
// SM only if they divide its memory between L1 and shared memory alike.
template <class Kernel, class... Rest>
void launch_beside_previous(Kernel kernel, Rest... rest) {
#ifdef DEPENDENT_LAUNCH
  constexpr int percent = 40;
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
#endif
  launch_dependent(kernel, rest...);
}
