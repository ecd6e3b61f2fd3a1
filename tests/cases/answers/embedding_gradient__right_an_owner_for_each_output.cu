__global__ void gather(const int* tokens, const float* dy, float* d_symbols, float* d_positions,
                       int rows, int length, int width, int vocabulary) {
  int line = blockIdx.x;
  for (int col = threadIdx.x; col < width; col += blockDim.x) {
    float sum = 0;
    if (line < vocabulary) {
      for (int row = 0; row < rows; ++row)
        if (tokens[row] == line) sum += dy[row * width + col];
      d_symbols[line * width + col] = sum;
    } else {
      for (int row = line - vocabulary; row < rows; row += length) sum += dy[row * width + col];
      d_positions[(line - vocabulary) * width + col] = sum;
    }
  }
}

void embedding_gradient(const int* tokens, const float* dy, float* d_symbols, float* d_positions,
                        int batch, int length, int width, int vocabulary) {
  gather<<<vocabulary + length, 128>>>(tokens, dy, d_symbols, d_positions, batch * length, length,
                                       width, vocabulary);
}
