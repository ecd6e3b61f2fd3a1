// The chores of the lessons' programs: error checks, test matrices and timing.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifndef CHECK
#define CHECK(call) exit_on_error(call, __FILE__, __LINE__)
#endif

inline void exit_on_error(cudaError_t error, const char* file, int line) {
  if (error == cudaSuccess) return;
  const char* slash = strrchr(file, '/');
  printf("%s:%d: %s\n", slash ? slash + 1 : file, line, cudaGetErrorString(error));
  exit(1);
}

// Between -1 and 1. Its own generator, so that every machine draws the same numbers.
inline float random_float() {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) * 0x1p-23f - 1;
}

// Prints PASS and returns 0 if c is a times b, or prints FAIL and returns 1. All are on the host.
inline int verdict(const float* a, const float* b, const float* c, int m, int n, int k) {
  // Of a large product, a sample of rows is enough, and far quicker.
  const size_t row_step = 1 + size_t(m) * n * k / (1 << 27);
  size_t wrong = 0, compared = 0;
  for (size_t row = 0; row < size_t(m); row += row_step)
    for (size_t col = 0; col < size_t(n); ++col, ++compared) {
      double exact = 0, magnitude = 0;
      for (size_t i = 0; i < size_t(k); ++i) {
        double term = double(a[row * k + i]) * b[i * n + col];
        exact += term, magnitude += fabs(term);
      }
      wrong += !(fabs(c[row * n + col] - exact) <= (2 * sqrt(k) + 8) * 0x1p-23 * magnitude);
    }
  if (wrong)
    printf("FAIL: %zu of %zu outputs are wrong\n", wrong, compared);
  else
    printf("PASS\n");
  return wrong > 0;
}

// Random A (m x k) and B (k x n) on the device, with room for C, which is left unset.
class Product {
 public:
  const int m, n, k;
  float *a, *b, *c;

  Product(int m, int n, int k) : m(m), n(n), k(k) {
    host_a_ = upload_random(&a, size_t(m) * k);
    host_b_ = upload_random(&b, size_t(k) * n);
    CHECK(cudaMalloc(&c, sizeof(float) * m * n));
  }
  Product(const Product&) = delete;
  ~Product() {
    cudaFree(a), cudaFree(b), cudaFree(c);
    delete[] host_a_, delete[] host_b_;
  }

  // Waits for the device, and compares C with the CPU's answer.
  int verdict() const {
    CHECK(cudaGetLastError());
    float* host_c = new float[size_t(m) * n];
    CHECK(cudaMemcpy(host_c, c, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
    int status = ::verdict(host_a_, host_b_, host_c, m, n, k);
    delete[] host_c;
    return status;
  }

  double gflops(float milliseconds) const { return 2e-6 * m * n * k / milliseconds; }

 private:
  static float* upload_random(float** device, size_t count) {
    float* host = new float[count];
    for (size_t i = 0; i < count; ++i) host[i] = random_float();
    CHECK(cudaMalloc(device, count * sizeof(float)));
    CHECK(cudaMemcpy(*device, host, count * sizeof(float), cudaMemcpyHostToDevice));
    return host;
  }

  float *host_a_, *host_b_;
};

// The mean time that `work` keeps the device busy, after a warm-up.
template <class Work>
float milliseconds(Work work, int repeats = 10) {
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  work();
  CHECK(cudaEventRecord(start));
  for (int i = 0; i < repeats; ++i) work();
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  float total;
  CHECK(cudaEventElapsedTime(&total, start, stop));
  cudaEventDestroy(start), cudaEventDestroy(stop);
  return total / repeats;
}

// `count` floats from 0 up to 1, on the device.
inline float* random_array(size_t count) {
  float *host = new float[count], *device;
  for (size_t i = 0; i < count; ++i) host[i] = (random_float() + 1) / 2;
  CHECK(cudaMalloc(&device, count * sizeof(float)));
  CHECK(cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice));
  delete[] host;
  return device;
}
