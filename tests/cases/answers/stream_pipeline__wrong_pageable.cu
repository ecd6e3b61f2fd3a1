// Each copy back to pageable memory makes the host wait.
// expect: not pinned
// expect: no copy can overlap
__global__ void square_plus_one(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = x[i] * x[i] + 1;
}

void stream_pipeline(float* x, int n) {
  constexpr int CHUNKS = 4;
  float* device;
  cudaMalloc(&device, n * sizeof(float));
  cudaStream_t streams[CHUNKS];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  int chunk = (n + CHUNKS - 1) / CHUNKS;
  for (int s = 0; s * chunk < n; ++s) {
    int start = s * chunk, count = min(chunk, n - start);
    size_t bytes = count * sizeof(float);
    cudaMemcpyAsync(device + start, x + start, bytes, cudaMemcpyHostToDevice, streams[s]);
    square_plus_one<<<(count + 255) / 256, 256, 0, streams[s]>>>(device + start, count);
    cudaMemcpyAsync(x + start, device + start, bytes, cudaMemcpyDeviceToHost, streams[s]);
  }

  for (cudaStream_t stream : streams) {
    cudaStreamSynchronize(stream);  // its chunk is back in x
    cudaStreamDestroy(stream);
  }
  cudaFree(device);
}
