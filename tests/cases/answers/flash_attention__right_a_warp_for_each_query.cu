__global__ void attend(const float* q, const float* k, const float* v, float* out, int n, int d,
                       bool causal) {
  __shared__ float qs[16][64], ks[32][65], vs[32][64];
  const int lane = threadIdx.x, warp = threadIdx.y, row = blockIdx.x * 16 + warp;
  const int base = (blockIdx.z * gridDim.y + blockIdx.y) * n * d;
  for (int c = lane; c < d; c += 32) qs[warp][c] = row < n ? q[base + row * d + c] : 0;
  float m = -INFINITY, l = 0, o[2] = {};
  for (int t = 0; t < n; t += 32) {
    __syncthreads();
    for (int j = warp; j < 32 && t + j < n; j += 16)
      for (int c = lane; c < d; c += 32)
        ks[j][c] = k[base + (t + j) * d + c], vs[j][c] = v[base + (t + j) * d + c];
    __syncthreads();
    float s = -INFINITY;
    if (t + lane < n && (!causal || t + lane <= row)) {
      s = 0;
      for (int c = 0; c < d; ++c) s += qs[warp][c] * ks[lane][c];
      s *= rsqrtf(d);
    }
    float next = fmaxf(m, s);
    for (int gap = 16; gap; gap /= 2) next = fmaxf(next, __shfl_xor_sync(~0u, next, gap));
    const float p = __expf(s - next), alpha = __expf(m - next);
    m = next, l *= alpha, o[0] *= alpha, o[1] *= alpha;
    for (int j = 0; j < 32 && t + j < n; ++j) {
      const float weight = __shfl_sync(~0u, p, j);
      l += weight;
      for (int c = lane; c < d; c += 32) o[c / 32] += weight * vs[j][c];
    }
  }
  for (int c = lane; c < d && row < n; c += 32) out[base + row * d + c] = o[c / 32] / l;
}

void flash_attention(const float* q, const float* k, const float* v, float* out, int batch,
                     int heads, int length, int width, bool causal) {
  attend<<<dim3((length + 15) / 16, heads, batch), dim3(32, 16)>>>(q, k, v, out, length, width,
                                                                   causal);
}
