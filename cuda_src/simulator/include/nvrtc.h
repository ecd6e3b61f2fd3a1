// Run-time compilation. The "PTX" it returns is labelled source that only the simulator loads.
#pragma once

#include "cudasim/runtime_api.h"

#define CUDASIM_NVRTC_RESULTS(X)      \
  X(NVRTC_SUCCESS, 0, )               \
  X(NVRTC_ERROR_INVALID_INPUT, 3, )   \
  X(NVRTC_ERROR_INVALID_PROGRAM, 4, ) \
  X(NVRTC_ERROR_INVALID_OPTION, 5, )  \
  X(NVRTC_ERROR_COMPILATION, 6, )
enum nvrtcResult { CUDASIM_NVRTC_RESULTS(CUDASIM_ENUMERATOR) };
typedef struct _nvrtcProgram* nvrtcProgram;

#pragma GCC visibility push(default)
extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int* major, int* minor);
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int header_count, const char* const* headers,
                               const char* const* header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin);

}  // extern "C"
#pragma GCC visibility pop
