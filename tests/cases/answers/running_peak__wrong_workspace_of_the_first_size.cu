// The workspace keeps the size that the first call needed.
// expect: left over from an earlier call
// never: sizes are in bytes
__global__ void scan(const float* x, float* peak, int n) {
  peak[0] = x[0];
  for (int i = 1; i < n; ++i) peak[i] = fmaxf(peak[i - 1], x[i]);
}

void running_peak(const float* x, float* peak, int n) {
  static float* workspace;
  if (!workspace) cudaMalloc(&workspace, n * sizeof(float));
  cudaMemcpy(workspace, x, n * sizeof(float), cudaMemcpyDeviceToDevice);
  scan<<<1, 1>>>(workspace, peak, n);
}
