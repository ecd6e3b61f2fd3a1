// Copies between ordinary host memory and the device, through pinned buffers on several threads.
// One thread's memcpy is far slower than the bus, so that is the part to share out.
#pragma once

#include <cstddef>

// Each returns when the data has arrived. The device memory must be idle.
void upload(void* device, const void* host, size_t bytes);
void download(void* host, const void* device, size_t bytes);

void release_staging_buffers();
