// x has the shape (batch, length, parts, heads, width). Copy it to out, whose shape is
// (parts, batch, heads, length, width).
#include <cstdio>

__global__ void move(const float* x, float* out, int batch, int length, int parts, int heads,
                     int width) {
  // SOLUTION
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= batch * length * parts * heads * width) return;
  int col = i % width;
  int head = i / width % heads;
  int part = i / (width * heads) % parts;
  int position = i / (width * heads * parts) % length;
  int sequence = i / (width * heads * parts * length);
  int matrix = (part * batch + sequence) * heads + head;
  out[(matrix * length + position) * width + col] = x[i];
  // STARTER
  //| // TODO
  // END
}

void by_head(const float* x, float* out, int batch, int length, int parts, int heads, int width) {
  // SOLUTION
  int count = batch * length * parts * heads * width;
  move<<<(count + 255) / 256, 256>>>(x, out, batch, length, parts, heads, width);
  // STARTER
  //| // TODO
  // END
}

int main() {
  float *x, *out;
  cudaMallocManaged(&x, 8 * sizeof(float));
  cudaMallocManaged(&out, 8 * sizeof(float));
  for (int i = 0; i < 8; ++i) x[i] = i;
  by_head(x, out, 1, 2, 1, 2, 2);  // two tokens, and two heads of width 2
  cudaDeviceSynchronize();
  for (int i = 0; i < 8; ++i) printf("%g ", out[i]);
}
