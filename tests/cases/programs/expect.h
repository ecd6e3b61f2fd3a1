// Counts broken expectations; finish() prints the verdict and gives the exit status.
#pragma once
#include <cstdio>

static int broken = 0;
#define EXPECT(condition) ((condition) ? 0 : (++broken, printf("line %d: %s\n", __LINE__, #condition)))

template <class T>
T* managed(size_t count) {
  T* array;
  cudaMallocManaged(&array, count * sizeof(T));
  for (size_t i = 0; i < count; ++i) array[i] = T{};
  return array;
}

inline int finish() {
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(cudaGetLastError() == cudaSuccess);
  puts(broken ? "FAIL" : "PASS");
  return broken;
}
