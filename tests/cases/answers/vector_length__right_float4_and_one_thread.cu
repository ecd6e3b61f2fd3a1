// Blocks of one warp load by fours, and a single thread finishes.
__device__ float sums[64];

__global__ void squares(const float* x, int n) {
  int thread = blockIdx.x * 32 + threadIdx.x;
  float sum = thread < n % 4 ? x[n - 1 - thread] * x[n - 1 - thread] : 0;
  for (int i = thread; i < n / 4; i += 64 * 32) {
    float4 v = reinterpret_cast<const float4*>(x)[i];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void finish(float* length) {
  float sum = 0;
  for (float part : sums) sum += part;
  *length = sqrtf(sum);
}

void vector_length(const float* x, float* length, int n) {
  squares<<<64, 32>>>(x, n);
  finish<<<1, 1>>>(length);
}
