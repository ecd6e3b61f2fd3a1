__global__ void scatter(const int* tokens, const float* dy, float* d_symbols, float* d_positions,
                        int length, int width) {
  int row = blockIdx.x;
  for (int col = threadIdx.x; col < width; col += blockDim.x) {
    atomicAdd(&d_symbols[tokens[row] * width + col], dy[row * width + col]);
    atomicAdd(&d_positions[row % length * width + col], dy[row * width + col]);
  }
}

void embedding_gradient(const int* tokens, const float* dy, float* d_symbols, float* d_positions,
                        int batch, int length, int width, int vocabulary) {
  cudaMemset(d_symbols, 0, vocabulary * width * sizeof(float));
  cudaMemset(d_positions, 0, length * width * sizeof(float));
  scatter<<<batch * length, 64>>>(tokens, dy, d_symbols, d_positions, length, width);
}
