// Calls a student's launcher on each case in one file, and writes its arrays to another.
// The expected results never enter this process.
//
//     harness CASES RESULTS simulator|gpu|timed
//
// A case is its arguments in order, each as: byte count (8 bytes), whether it is set (1), data.
#undef main
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

void require(cudaError_t error) {
  if (!error) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

struct Argument {
  std::vector<char> bytes;
  bool is_set = false;
  void* array = nullptr;

  bool read(FILE* file) {
    uint64_t size;
    if (fread(&size, sizeof size, 1, file) != 1 || fread(&is_set, 1, 1, file) != 1) return false;
    bytes.resize(size);
    return fread(bytes.data(), 1, size, file) == size;
  }

  template <class T>
  T value() const {
    T result;
    memcpy(&result, bytes.data(), sizeof result);
    return result;
  }
};

}  // namespace

// Declares the launcher, and defines `is_array`, `for_host_code` and call_launcher(Argument*).
#include "launcher.h"

namespace {

void print_time(Argument* arguments) {
  constexpr int repeats = 20;
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  require(cudaEventRecord(start));
  for (int i = 0; i < repeats; ++i) call_launcher(arguments);
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  float milliseconds;
  require(cudaEventElapsedTime(&milliseconds, start, stop));
  printf("\n@@milliseconds %g\n", milliseconds / repeats);
}

}  // namespace

int main(int, char** words) {
  FILE *cases = fopen(words[1], "rb"), *results = fopen(words[2], "wb");
  if (!cases || !results) return perror("harness"), 1;
  // The simulator poisons new memory itself, and must still see it as unwritten.
  const bool copies_poison = strcmp(words[3], "simulator") != 0;

  for (int number = 0;; ++number) {
    std::vector<Argument> arguments(sizeof is_array / sizeof *is_array);
    for (size_t i = 0; i < arguments.size(); ++i) {
      Argument& argument = arguments[i];
      if (!argument.read(cases)) return 0;
      if (!is_array[i]) continue;
      const size_t size = argument.bytes.size();
      require(for_host_code ? cudaMallocManaged(&argument.array, size)
                            : cudaMalloc(&argument.array, size));
      if (argument.is_set || copies_poison)
        require(cudaMemcpy(argument.array, argument.bytes.data(), size, cudaMemcpyDefault));
    }
    require(cudaDeviceSynchronize());

    printf("\n@@case %d\n", number);
    call_launcher(arguments.data());
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    if (!strcmp(words[3], "timed")) print_time(arguments.data());

    for (Argument& argument : arguments) {
      if (!argument.array) continue;
      require(cudaMemcpy(argument.bytes.data(), argument.array, argument.bytes.size(),
                         cudaMemcpyDefault));
      fwrite(argument.bytes.data(), 1, argument.bytes.size(), results);
      require(cudaFree(argument.array));
    }
    fflush(results);
  }
}
