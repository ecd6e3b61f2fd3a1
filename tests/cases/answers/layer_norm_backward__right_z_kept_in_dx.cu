__device__ float mean_of(float value, int cols) {
  for (int d = 16; d > 0; d /= 2) value += __shfl_down_sync(~0u, value, d);
  return __shfl_sync(~0u, value, 0) / cols;
}

__global__ void along_rows(const float* x, const float* gain, const float* dy, float* dx, int cols,
                           bool only_z) {
  int start = blockIdx.x * cols;
  x += start, dy += start, dx += start;
  float mean = 0, variance = 0, a = 0, b = 0;
  for (int i = threadIdx.x; i < cols; i += 32) mean += x[i];
  mean = mean_of(mean, cols);
  for (int i = threadIdx.x; i < cols; i += 32) {
    float centred = x[i] - mean, dz = dy[i] * gain[i];
    variance += centred * centred, a += dz, b += dz * centred;
  }
  variance = mean_of(variance, cols) + 1e-5f, a = mean_of(a, cols), b = mean_of(b, cols);
  for (int i = threadIdx.x; i < cols; i += 32)
    dx[i] = (only_z ? x[i] - mean : dy[i] * gain[i] - a - (x[i] - mean) * b / variance) /
            sqrtf(variance);
}

__global__ void down_columns(const float* z, const float* dy, float* dgain, float* dbias, int rows,
                             int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  dgain[col] = dbias[col] = 0;
  for (int i = col; i < rows * cols; i += cols) dgain[col] += dy[i] * z[i], dbias[col] += dy[i];
}

void layer_norm_backward(const float* x, const float* gain, const float* dy, float* dx,
                         float* dgain, float* dbias, int rows, int cols) {
  along_rows<<<rows, 32>>>(x, gain, dy, dx, cols, true);
  down_columns<<<(cols + 127) / 128, 128>>>(dx, dy, dgain, dbias, rows, cols);
  along_rows<<<rows, 32>>>(x, gain, dy, dx, cols, false);
}
