// NVRTC and the driver API, with the mistakes that they refuse.
#include <cuda.h>
#include <nvrtc.h>

#include <string>

#include "expect.h"

nvrtcResult compile(const char* source, std::string& result) {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source, "fill.cu", 0, nullptr, nullptr);
  const char* options[] = {"-DEXTRA=1"};
  nvrtcResult status = nvrtcCompileProgram(program, 1, options);
  size_t size;
  (status ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &size);
  result.resize(size);
  (status ? nvrtcGetProgramLog : nvrtcGetPTX)(program, result.data());
  nvrtcDestroyProgram(&program);
  return status;
}

int main() {
  std::string text;
  EXPECT(compile("__global__ void broken() { missing = 1; }", text) == NVRTC_ERROR_COMPILATION);
  EXPECT(text.find("missing") != std::string::npos);
  EXPECT(compile(R"(extern "C" __global__ void fill(int value, int* out) { *out = value + EXTRA; }
                    __global__ void mangled() {})", text) == NVRTC_SUCCESS);

  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction fill;
  cuInit(0);
  cuDeviceGet(&device, 0);
  cuDevicePrimaryCtxRetain(&context, device);
  EXPECT(cuModuleLoadData(&module, text.c_str()) == CUDA_ERROR_INVALID_CONTEXT);
  cuCtxSetCurrent(context);
  EXPECT(cuModuleLoadData(&module, text.c_str()) == CUDA_SUCCESS);
  EXPECT(cuModuleGetFunction(&fill, module, "mangled") == CUDA_ERROR_NOT_FOUND);
  EXPECT(cuModuleGetFunction(&fill, module, "fill") == CUDA_SUCCESS);

  struct { int value; CUdeviceptr out; } packed{6, 0};
  cuMemAlloc(&packed.out, sizeof(int));
  size_t size = sizeof packed;
  void* params[] = {&packed.value, &packed.out};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  for (bool use_extra : {false, true}) {
    int result = 0;
    ++packed.value;
    EXPECT(cuLaunchKernel(fill, 1, 1, 1, 1, 1, 1, 0, 0, use_extra ? nullptr : params, use_extra ? extra : nullptr) == CUDA_SUCCESS);
    cuMemcpyDtoH(&result, packed.out, sizeof result);
    EXPECT(result == packed.value + 1);
  }
  EXPECT(cuLaunchKernel(fill, 1, 1, 1, 1, 1, 1, 0, 0, params, extra) == CUDA_ERROR_INVALID_VALUE);
  return finish();
}
