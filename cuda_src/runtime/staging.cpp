#include "staging.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>

#include "handles.h"
#include "thread_pool.h"

namespace {

constexpr size_t chunk_bytes = 1 << 20, least_share = 256 << 10;
constexpr int max_workers = 12;

// One thread's two buffers: it fills or drains one while the bus is busy with the other.
class Lane {
 public:
  Lane() { CHECK(cudaMallocHost(&pinned_, 2 * chunk_bytes)); }
  ~Lane() { cudaFreeHost(pinned_); }

  void upload(char* device, const char* host, size_t bytes) {
    for (size_t done = 0, turn = 0; done < bytes; done += chunk_bytes, turn ^= 1) {
      const size_t size = std::min(chunk_bytes, bytes - done);
      if (done >= 2 * chunk_bytes) CHECK(cudaEventSynchronize(copied_[turn]));
      memcpy(buffer(turn), host + done, size);
      CHECK(cudaMemcpyAsync(device + done, buffer(turn), size, cudaMemcpyHostToDevice, stream_));
      if (done + 2 * chunk_bytes < bytes) CHECK(cudaEventRecord(copied_[turn], stream_));
    }
    CHECK(cudaStreamSynchronize(stream_));
  }

  void download(char* host, const char* device, size_t bytes) {
    auto fetch = [&](size_t from, size_t turn) {
      CHECK(cudaMemcpyAsync(buffer(turn), device + from, std::min(chunk_bytes, bytes - from),
                            cudaMemcpyDeviceToHost, stream_));
      CHECK(cudaEventRecord(copied_[turn], stream_));
    };
    fetch(0, 0);
    for (size_t done = 0, turn = 0; done < bytes; done += chunk_bytes, turn ^= 1) {
      if (done + chunk_bytes < bytes) fetch(done + chunk_bytes, turn ^ 1);
      CHECK(cudaEventSynchronize(copied_[turn]));
      memcpy(host + done, buffer(turn), std::min(chunk_bytes, bytes - done));
    }
  }

 private:
  char* buffer(size_t turn) const { return pinned_ + turn * chunk_bytes; }

  Stream stream_;
  Event copied_[2];
  char* pinned_;
};

std::mutex lanes_mutex;
// Never destroyed: at exit the CUDA runtime may be gone before we are.
auto* const lanes = new std::unique_ptr<Lane>[max_workers];

void share_out(void (Lane::*copy)(char*, const char*, size_t), void* to, const void* from,
               size_t bytes) {
  if (bytes == 0) return;
  const size_t workers =
      std::clamp<size_t>(bytes / least_share, 1, std::min(max_workers, thread_count()));
  const size_t share = ((bytes - 1) / workers / 4096 + 1) * 4096;
  std::lock_guard<std::mutex> lock(lanes_mutex);
  for (size_t worker = 0; worker < workers; ++worker)
    if (!lanes[worker]) lanes[worker] = std::make_unique<Lane>();
  parallel_for((bytes - 1) / share + 1, workers, [&](long task, int worker) {
    const size_t start = task * share;
    (*lanes[worker].*copy)(static_cast<char*>(to) + start, static_cast<const char*>(from) + start,
                           std::min(share, bytes - start));
  });
}

}  // namespace

void upload(void* device, const void* host, size_t bytes) {
  share_out(&Lane::upload, device, host, bytes);
}
void download(void* host, const void* device, size_t bytes) {
  share_out(&Lane::download, host, device, bytes);
}

void release_staging_buffers() {
  std::lock_guard<std::mutex> lock(lanes_mutex);
  for (int worker = 0; worker < max_workers; ++worker) lanes[worker].reset();
}
