__global__ void move(const float* x, float* out, int parts, int heads, int width) {
  int position = blockIdx.x, length = gridDim.x, sequence = blockIdx.y, batch = gridDim.y;
  const float* from = x + (sequence * length + position) * parts * heads * width;
  for (int part = 0; part < parts; ++part)
    for (int head = 0; head < heads; ++head, from += width) {
      float* to = out + (((part * batch + sequence) * heads + head) * length + position) * width;
      for (int col = threadIdx.x; col < width; col += blockDim.x) to[col] = from[col];
    }
}

void by_head(const float* x, float* out, int batch, int length, int parts, int heads, int width) {
  move<<<dim3(length, batch), 32>>>(x, out, parts, heads, width);
}
