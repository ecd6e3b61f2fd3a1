#include "memory_pool.h"

#include <algorithm>
#include <cstdint>

#include "check.h"

namespace {

// Our own pool, so that its limit affects no other library in the process.
cudaMemPool_t pool() {
  static const cudaMemPool_t created = [] {
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    cudaMemPool_t pool;
    CHECK(cudaMemPoolCreate(&pool, &properties));
    // Idle memory beyond this goes back to the driver at the next synchronisation.
    uint64_t kept = std::min<uint64_t>(total_bytes / 8, 4ull << 30);
    CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    return pool;
  }();
  return created;
}

}  // namespace

void* allocate_pooled(size_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  if (bytes == 0) return memory;
  if (cudaError_t error = cudaMallocFromPoolAsync(&memory, bytes, pool(), stream))
    throw_if_failed(error,
                    ("allocating " + std::to_string(bytes) + " bytes on the device").c_str());
  return memory;
}

void free_pooled(void* memory, cudaStream_t stream) noexcept {
  if (memory) cudaFreeAsync(memory, stream);
}

size_t pooled_bytes() {
  uint64_t bytes;
  CHECK(cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrReservedMemCurrent, &bytes));
  return bytes;
}

void trim_pool() {
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemPoolTrimTo(pool(), 0));
}
