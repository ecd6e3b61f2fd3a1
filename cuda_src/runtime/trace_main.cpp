// Runs the rung named by -DRUNG once, on the shape given as arguments, for cl.trace.
#include <cstdlib>

#include "../matmul/rung.h"
#include "check.h"
#include "memory_pool.h"

Rung RUNG;

int main(int, char** arguments) try {
  const size_t m = atoi(arguments[1]), n = atoi(arguments[2]), k = atoi(arguments[3]);
  PooledArray<float> a(m * k, nullptr), b(k * n, nullptr), c(m * n, nullptr);
  CHECK(cudaMemset(a.data(), 0, m * k * sizeof(float)));
  CHECK(cudaMemset(b.data(), 0, k * n * sizeof(float)));
  RUNG(a.data(), b.data(), c.data(), m, n, k, nullptr);
  CHECK(cudaDeviceSynchronize());
} catch (const std::exception& error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
