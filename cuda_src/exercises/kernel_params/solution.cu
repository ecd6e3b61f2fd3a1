// Launch `scale` through the driver API, with kernelParams. Link with -lnvrtc -lcuda.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>

const char* source = R"(extern "C" __global__ void scale(int n, float* x, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= factor;
})";

CUfunction load_scale() {
  nvrtcProgram program;
  size_t size;
  nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr);
  nvrtcCompileProgram(program, 0, nullptr);
  nvrtcGetPTXSize(program, &size);
  char* ptx = new char[size];
  nvrtcGetPTX(program, ptx);

  CUcontext context;
  CUmodule module;
  CUfunction function;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoadData(&module, ptx);
  cuModuleGetFunction(&function, module, "scale");
  delete[] ptx;
  return function;
}

void kernel_params(float* x, float factor, int n) {
  static CUfunction scale = load_scale();
  // SOLUTION
  void* params[] = {&n, &x, &factor};
  cuLaunchKernel(scale, (n + 127) / 128, 1, 1, 128, 1, 1, 0, nullptr, params, nullptr);
  // STARTER
  //| // TODO: list the arguments, and call cuLaunchKernel with blocks of 128 threads
  // END
}

int main() {
  float* x;
  cudaMallocManaged(&x, 6 * sizeof(float));
  for (int i = 0; i < 6; ++i) x[i] = i;
  kernel_params(x, 10, 6);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; ++i) printf("%g ", x[i]);
}
