// The C API that the CPU, simulator and GPU libraries each export, and nothing else.
// A call returns null, or an error message that lasts until this thread's next call.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef const char* CourseError;

typedef struct CourseApi {
  void* (*find_rung)(const char* name);  // null if this library lacks it
  CourseError (*matmul_host)(void* rung, const float* a, const float* b, float* c, int64_t m, int n,
                             int k);
  int (*thread_count)(void);

  // The rest are null in the CPU library.
  CourseError (*vector_add_host)(const float* a, const float* b, float* c, size_t count);
  CourseError (*matmul_device)(void* rung, const float* a, const float* b, float* c, int64_t m,
                               int n, int k, void* stream);
  CourseError (*vector_add_device)(const float* a, const float* b, float* c, size_t count,
                                   void* stream);

  CourseError (*allocate)(void** memory, size_t bytes, void* stream);
  CourseError (*free)(void* memory, void* stream);
  CourseError (*upload)(void* device, const void* host, size_t bytes);
  CourseError (*download)(void* host, const void* device, size_t bytes);
  CourseError (*pooled_bytes)(size_t* bytes);
  CourseError (*release_memory)(void);

  // cudaMalloc, cudaFree and cudaMemcpy, for benchmarks to show what pooling and staging save.
  CourseError (*plain_malloc)(void** memory, size_t bytes);
  CourseError (*plain_free)(void* memory);
  CourseError (*plain_copy)(void* to, const void* from, size_t bytes);

  CourseError (*create_event)(void** event);
  CourseError (*destroy_event)(void* event);
  CourseError (*record_event)(void* event, void* stream);
  CourseError (*stream_wait_event)(void* stream, void* event);
  CourseError (*elapsed_ms)(float* milliseconds, void* start, void* stop);
  CourseError (*wait_for_event)(void* event);
  CourseError (*wait_for_device)(void);
} CourseApi;

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) const CourseApi*
    course_api(void);
