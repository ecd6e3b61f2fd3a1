// Shared, constant, device and managed variables, and a kernel's own heap.
#include "expect.h"

struct Padded { char tag; double value; };
struct Three { float x, y, z; };
__constant__ float weights[3];
__constant__ const int primes[] = {2, 3, 5};
__device__ int counter = 5, table[2][2] = {{1, 2}, {3, 4}};
static __device__ const int limit = 4;
__device__ __managed__ int total;
__shared__ int everyones[limit];
const int host_constant = 2;

typedef int (*Operation)(int);
__device__ int negated(int x) { return -x; }
__device__ Operation operation = negated;

template <class T> __device__ T* dynamic_memory() {
  extern __shared__ __align__(16) unsigned char raw[];
  return reinterpret_cast<T*>(raw);
}

__global__ void use_variables(float* out) {
  __shared__ alignas(16) float first[limit], second[2][limit];
  volatile __shared__ int scalar;
  static __shared__ Padded padded[limit];
  __shared__ Three threes[limit];
  __shared__ char letters[limit];
  int t = threadIdx.x, next = (t + 1) % limit;
  first[t] = weights[t % 3];
  second[1][t] = primes[t % 3];
  everyones[t] = table[t / 2][t % 2];
  padded[t].tag = letters[t] = 1;
  padded[t].value = t;
  threes[t] = {1, 2, 3};
  dynamic_memory<double>()[t] = 10;
  if (t == 0) scalar = counter;
  __syncthreads();
  Padded copy = padded[next];
  Three three = threes[next];
  out[t] = first[next] + second[1][next] + everyones[next] + copy.value + letters[next] + three.z +
           dynamic_memory<double>()[next] + scalar + operation(host_constant);
  atomicAdd(&total, 1);
}

__global__ void use_heap(float* out) {
  float local[8] = {};
  float* block = (float*)malloc(sizeof local);
  int* number = new int(3);
  local[threadIdx.x] = *number;
  memcpy(block, local, sizeof local);
  out[threadIdx.x] = block[threadIdx.x];
  free(block);
  delete number;
}

int main() {
  float host_weights[] = {0.5f, 1.5f, 2.5f}, *out = managed<float>(4);
  int six = 6, read_back = 0;
  cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights);
  cudaMemcpyToSymbol(counter, &six, sizeof six);
  total = 10;
  use_variables<<<1, 4, 4 * sizeof(double)>>>(out);
  cudaMemcpyFromSymbol(&read_back, table, sizeof(int), 3 * sizeof(int));
  cudaDeviceSynchronize();
  EXPECT(out[0] == 1.5f + 3 + 2 + 1 + 1 + 3 + 10 + 6 - 2);
  EXPECT(total == 14 && read_back == 4);
  use_heap<<<1, 4>>>(out);
  cudaDeviceSynchronize();
  EXPECT(out[3] == 3);
  return finish();
}
