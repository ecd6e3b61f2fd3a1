// Turns a failed CUDA call into an exception that names it.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#define CHECK(call) throw_if_failed(call, #call)

inline void throw_if_failed(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  throw std::runtime_error(std::string(cudaGetErrorName(error)) + " in " + call + ": " +
                           cudaGetErrorString(error));
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value;
  CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}
