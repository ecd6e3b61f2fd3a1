// One query's keys were cut into slices. Slice s found tops[s], totals[s] and row s of sums, with
// its weights measured from its own top. Join them into the query's output.
#include <cstdio>

__global__ void merge(const float* tops, const float* totals, const float* sums, float* out,
                      int slices, int width) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= width) return;
  // SOLUTION
  float top = -INFINITY, total = 0, sum = 0;
  for (int s = 0; s < slices; ++s) top = fmaxf(top, tops[s]);
  for (int s = 0; s < slices; ++s) {
    float shrink = expf(tops[s] - top);
    total += totals[s] * shrink;
    sum += sums[s * width + col] * shrink;
  }
  out[col] = sum / total;
  // STARTER
  //| // TODO: out[col]
  // END
}

void merge_keys(const float* tops, const float* totals, const float* sums, float* out, int slices,
                int width) {
  merge<<<(width + 31) / 32, 32>>>(tops, totals, sums, out, slices, width);
}

int main() {
  float given[] = {2, 4, 1.368f, 1.368f, 23.68f, 44.72f}, *x;  // the lesson's two tiles
  cudaMallocManaged(&x, 7 * sizeof(float));
  for (int i = 0; i < 6; ++i) x[i] = given[i];
  merge_keys(x, x + 2, x + 4, x + 6, 2, 1);
  cudaDeviceSynchronize();
  printf("%.1f\n", x[6]);
}
