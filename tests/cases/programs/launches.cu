// Every way of spelling a kernel and a launch.
#include <algorithm>
#include <iostream>
#include <map>
#include <vector>

#include "expect.h"
using namespace std;

#define LAUNCH(kernel, ...) kernel<<<1, 4>>>(__VA_ARGS__)
#define DEFINE_KERNEL(name, value) __global__ void name(int* out) { out[threadIdx.x] = value; }
DEFINE_KERNEL(sevens, 7)

namespace outer { namespace inner {
template <class T, int N = 2>
static __global__ void __launch_bounds__(64) scale(T* __restrict__ data, const T factor = 3) {
  data[threadIdx.x] *= factor * N;
}
}}

struct Pair { int first; double second; };
template <class A, class B> struct Both { A a; B b; };
struct Doubler {
  int extra;
  __host__ __device__ Doubler(int extra) : extra{extra} { if (extra) return; }
  __device__ int operator()(int x) const { return 2 * x + extra; }
};

__global__ void declared_first(int*, int);
__global__ void nothing(void) {}
__global__ void unnamed(int* out, int, float*, const Pair, unsigned int) { *out = 1; }
__global__ void by_value(int out[], Pair pair, Both<int, float> both, const int* maybe) {
  pair.first += threadIdx.x;
  out[threadIdx.x] = pair.first + both.a + (maybe ? 100 : 0);
}
__global__ void overloaded(int* out) { *out = 1; }
__global__ void overloaded(float* out) { *out = 2; }
__global__ void rows(int (*matrix)[2]) { matrix[threadIdx.x][1] = 5; }
template <class F> __global__ void apply(int* data, F f) { data[threadIdx.x] = f(data[threadIdx.x]); }
template <class... Terms> __global__ void add_up(int* out, Terms... terms) { *out = (terms + ...); }
template <int N> __global__ void special(int* out) { *out = 0; }
template <> __global__ void special<3>(int* out) { *out = 3; }
extern "C" { __global__ void by_handle(int* out, char small, double wide) { *out = small + wide; } }

__global__ void coordinates(int* out) {
  int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  auto twice = [&](int x) { return 2 * x; };
  out[block * 24 + thread] = twice(min(block * 24 + thread, 1000));
}

int main() {
  int* out = managed<int>(24 * 12);
  float* real = managed<float>(4);
  auto result = [&](int i) { return cudaDeviceSynchronize(), out[i]; };

  LAUNCH(sevens, out);
  outer::inner::scale<<<1, 4>>>(out);
  outer::inner::scale<int, (4 > 2)> << <dim3(1), 8 >> 1, 0, 0 >> >(out, 2);
  EXPECT(result(3) == 84);
  nothing<<<1, 1>>>();
  if (out) unnamed<<<1, 1>>>(out, 0, NULL, Pair(), 0); else nothing<<<1, 1>>>();
  EXPECT(result(0) == 1);
  int evaluations = 0;
  by_value<<<1,
             4>>>(out, {10 + evaluations++, 0.5}, Both<int, float>{1, 2}, 0);
  EXPECT(result(3) == 14 && evaluations == 1);
  overloaded<<<1, 1>>>(real);
  apply<<<1, 4>>>(out, Doubler(1));
  EXPECT(result(3) == 29 && real[0] == 2);
  rows<<<1, 2>>>(reinterpret_cast<int(*)[2]>(out));
  add_up<<<1, 1>>>(out, 1, 2, 3);
  special<3><<<1, 1>>>(out + 2);
  EXPECT(result(0) == 6 && out[2] == 3 && out[3] == 5);
  vector<void (*)(int*, int)> table{declared_first};
  table[0]<<<1, 1>>>(out, 9);
  EXPECT(result(0) == 9);
  char small = 2;
  double wide = 40;
  void* arguments[] = {&out, &small, &wide};
  cudaLaunchKernel((void*)by_handle, 1, 1, arguments, 0, 0);
  EXPECT(result(0) == 42);
  dim3 gridDim(2, 3, 2), blockDim(4, 3, 2);
  coordinates<<<gridDim, blockDim>>>(out);
  for (int i = 0; i < 24 * 12; ++i) EXPECT(result(i) == 2 * i);
  map<int, vector<vector<int>>> nested{{1, {{2}}}};
  cout << "a <<<string>>> and " << max(nested[1][0][0], 1) << endl;
  return finish();
}

__global__ void declared_first(int* out, int value) { *out = value; }
