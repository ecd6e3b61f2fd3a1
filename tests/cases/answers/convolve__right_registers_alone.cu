// No shared or constant memory: a thread's four outputs use each pixel as it arrives.
__global__ void strip(const float* image, const float* weights, float* out, int rows, int cols,
                      int height, int width) {
  int top = blockIdx.y * 4, col = blockIdx.x * 128 + threadIdx.x;
  if (col >= cols) return;
  float sums[4] = {};
  for (int y = 0; y < height + 3; ++y)
    for (int x = 0; x < width; ++x) {
      int r = top + y - height / 2, c = col + x - width / 2;
      float value = r >= 0 && r < rows && c >= 0 && c < cols ? image[r * cols + c] : 0;
      for (int i = 0; i < 4; ++i)
        if (y >= i && y - i < height) sums[i] += weights[(y - i) * width + x] * value;
    }
  for (int i = 0; i < 4 && top + i < rows; ++i) out[(top + i) * cols + col] = sums[i];
}

void convolve(const float* image, const float* weights, float* out, int rows, int cols, int height,
              int width) {
  strip<<<dim3((cols + 127) / 128, (rows + 3) / 4), 128>>>(image, weights, out, rows, cols, height,
                                                           width);
}
