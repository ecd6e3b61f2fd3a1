// The ticket counter goes on from where the last call left it.
// expect: left over from an earlier call
// never: lets this index through
__device__ int tickets;

__global__ void scan(const float* x, float* peak) {
  int i = atomicAdd(&tickets, 1);
  float largest = x[i];
  for (int j = 0; j < i; ++j) largest = fmaxf(largest, x[j]);
  peak[i] = largest;
}

void running_peak(const float* x, float* peak, int n) { scan<<<n, 1>>>(x, peak); }
