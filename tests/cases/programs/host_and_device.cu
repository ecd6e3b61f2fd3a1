// What passes between host code and device code.
#include <vector>

#include "expect.h"

#if __CUDA_ARCH__ >= 700
__device__ int on_new_cards() { return 1; }
#endif

__host__ __device__ int bump(int* counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, on_new_cards());
  return 1;
#else
  *counter += 1000;
  return 0;
#endif
}

__global__ void count(int* counter) { bump(counter); }
__global__ void by_reference(int& sum, const int& term) { sum += term; }

__device__ int table[4] = {1, 2, 3, 4}, other_table[2] = {5, 6};
__device__ int* table_address = other_table;
__global__ void first_of(const int* values, int* out) { *out = values[0]; }

int main() {
  int* x = managed<int>(2);
  count<<<2, 64>>>(x);
  cudaDeviceSynchronize();
  EXPECT(bump(x) == 0 && x[0] == 1128);

  by_reference<<<1, 1>>>(x[1], x[0]);
  cudaDeviceSynchronize();
  EXPECT(x[1] == 1128);

  int *asked_for, *copied_out;
  cudaGetSymbolAddress((void**)&asked_for, table);
  cudaMemcpyFromSymbol(&copied_out, table_address, sizeof copied_out);
  first_of<<<1, 1>>>(asked_for, x);
  first_of<<<1, 1>>>(copied_out, x + 1);
  cudaDeviceSynchronize();
  EXPECT(x[0] == 1 && x[1] == 5);

  int* grown = (int*)realloc(malloc(sizeof(int)), sizeof table);
  std::vector<int> rows(8);
  EXPECT(cudaMemcpy(grown, asked_for, sizeof table, cudaMemcpyDeviceToHost) == cudaSuccess);
  EXPECT(cudaMemcpy(&rows[4], asked_for, sizeof table, cudaMemcpyDeviceToHost) == cudaSuccess);
  EXPECT(grown[3] == 4 && rows[7] == 4);
  return finish();
}
