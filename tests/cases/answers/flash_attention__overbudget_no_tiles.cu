// expect: should share each tile
// never: only the output should go there
__global__ void attend(const float* q, const float* k, const float* v, float* out, int n, int d,
                       bool causal) {
  const int row = blockIdx.x * 32 + threadIdx.x, base = blockIdx.y * n * d;
  if (row >= n) return;
  auto score = [&](int j) {
    float s = 0;
    for (int c = 0; c < d; ++c) s += q[base + row * d + c] * k[base + j * d + c];
    return s / sqrtf(d);
  };
  float top = -INFINITY, total = 0, sums[64] = {};
  const int seen = causal ? row + 1 : n;
  for (int j = 0; j < seen; ++j) top = fmaxf(top, score(j));
  for (int j = 0; j < seen; ++j) {
    const float weight = expf(score(j) - top);
    total += weight;
    for (int c = 0; c < d; ++c) sums[c] += weight * v[base + j * d + c];
  }
  for (int c = 0; c < d; ++c) out[base + row * d + c] = sums[c] / total;
}

void flash_attention(const float* q, const float* k, const float* v, float* out, int batch,
                     int heads, int length, int width, bool causal) {
  attend<<<dim3((length + 31) / 32, batch * heads), 32>>>(q, k, v, out, length, width, causal);
}
