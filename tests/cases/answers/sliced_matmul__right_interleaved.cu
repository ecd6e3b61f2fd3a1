// Slice s takes terms s, s + slices and so on, and an output's partial sums lie together.
__global__ void partial_sums(const float* a, const float* b, float* partials, int m, int n, int k,
                             int slices) {
  int at = blockIdx.x * blockDim.x + threadIdx.x, output = at / slices;
  if (output >= m * n) return;
  float sum = 0;
  for (int i = at % slices; i < k; i += slices)
    sum += a[output / n * k + i] * b[i * n + output % n];
  partials[at] = sum;
}

__global__ void totals(const float* partials, float* c, int outputs, int slices) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < outputs; i += gridDim.x * blockDim.x) {
    c[i] = partials[i * slices];
    for (int s = 1; s < slices; ++s) c[i] += partials[i * slices + s];
  }
}

void sliced_matmul(const float* a, const float* b, float* c, int m, int n, int k, int slices) {
  float* partials;
  cudaMallocAsync(&partials, sizeof(float) * slices * m * n, 0);
  partial_sums<<<(slices * m * n + 127) / 128, 128>>>(a, b, partials, m, n, k, slices);
  totals<<<32, 128>>>(partials, c, m * n, slices);
  cudaFreeAsync(partials, 0);
}
