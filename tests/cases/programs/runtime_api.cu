// Pinned memory, 2D copies, streams, events, properties, errors and cuBLAS.
#include <cublas_v2.h>

#include <cstring>
#include <thread>

#include "expect.h"

__global__ void add_row(float* image, size_t pitch) { ((float*)((char*)image + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x; }
__global__ void large_shared(int* out) {
  extern __shared__ int words[];
  *out = words[15000] = 3;
}

int main() {
  cudaDeviceProp properties;
  EXPECT(cudaGetDeviceProperties(&properties, 0) == cudaSuccess && properties.warpSize == 32);
  void* huge;
  EXPECT(cudaMalloc(&huge, 1ull << 50) == cudaErrorMemoryAllocation);
  EXPECT(!strcmp(cudaGetErrorString(cudaGetLastError()), "out of memory"));

  float *host, *image;
  size_t pitch;
  cudaMallocHost(&host, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) host[i] = i;
  cudaMallocPitch(&image, &pitch, 3 * sizeof(float), 2);
  cudaStream_t stream;
  cudaEvent_t done;
  cudaStreamCreate(&stream);
  cudaEventCreate(&done);
  cudaMemcpy2DAsync(image, pitch, host, 12, 12, 2, cudaMemcpyHostToDevice, stream);
  std::thread([&] { add_row<<<2, 3, 0, stream>>>(image, pitch); }).join();
  cudaMemcpy2DAsync(host, 12, image, pitch, 12, 2, cudaMemcpyDefault, stream);
  cudaEventRecord(done, stream);
  cudaEventSynchronize(done);
  EXPECT(host[2] == 2 && host[5] == 6);

  int* out = managed<int>(1);
  cudaFuncSetAttribute(large_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 61440);
  large_shared<<<1, 1, 61440>>>(out);

  cublasHandle_t handle;
  cublasCreate(&handle);
  float *c = managed<float>(4), one = 1, zero = 0;
  int ld = pitch / sizeof(float);
  EXPECT(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &one, image, ld, image, ld, &zero, c, 2) == CUBLAS_STATUS_SUCCESS);
  cudaDeviceSynchronize();
  EXPECT(*out == 3 && c[0] == 5 && c[1] == 17 && c[3] == 77);
  EXPECT(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &one, image, 1, image, ld, &zero, c, 2) == CUBLAS_STATUS_INVALID_VALUE);
  cublasDestroy(handle);
  cudaFreeHost(host);
  cudaFree(image);
  return finish();
}
