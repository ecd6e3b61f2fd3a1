// Add 1 to every element, in four chunks on four streams. n need not be a multiple of 4.
#include <cstdio>

__global__ void add_one(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += 1;
}

void chunked_streams(float* x, int n) {
  int chunk = (n + 3) / 4;
  for (int start = 0; start < n; start += chunk) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    // SOLUTION
    int count = min(chunk, n - start);
    add_one<<<(count + 255) / 256, 256, 0, stream>>>(x + start, count);
    // STARTER
    //| // TODO: launch add_one on this chunk, in this stream
    // END
    cudaStreamDestroy(stream);  // its work still finishes
  }
}

int main() {
  float* x;
  cudaMallocManaged(&x, 7 * sizeof(float));
  for (int i = 0; i < 7; ++i) x[i] = i;
  chunked_streams(x, 7);
  cudaDeviceSynchronize();
  for (int i = 0; i < 7; ++i) printf("%g ", x[i]);
}
