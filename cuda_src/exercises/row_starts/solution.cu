// Rows of these lengths will lie end to end. One warp finds where each starts.
#include <cstdio>

// The sum of this lane's value and those of all lanes before it.
__device__ int scan_of_warp(int value) {
  // SOLUTION
  for (int offset = 1; offset < 32; offset *= 2) {
    int earlier = __shfl_up_sync(0xffffffff, value, offset);
    if (threadIdx.x >= offset) value += earlier;
  }
  // STARTER
  //| // TODO
  // END
  return value;
}

__global__ void find_starts(const int* lengths, int* starts, int n) {
  int carry = 0;  // the sum of all earlier rounds
  for (int first = 0; first < n; first += 32) {
    int i = first + threadIdx.x;
    // SOLUTION
    int length = i < n ? lengths[i] : 0;
    int through = scan_of_warp(length);
    if (i < n) starts[i] = carry + through - length;
    carry += __shfl_sync(0xffffffff, through, 31);
    // STARTER
    //| // TODO: scan these 32 lengths, write their starts, and update every lane's carry
    // END
  }
}

void row_starts(const int* lengths, int* starts, int n) {
  find_starts<<<1, 32>>>(lengths, starts, n);
}

int main() {
  int *lengths, *starts;
  cudaMallocManaged(&lengths, 5 * sizeof(int));
  cudaMallocManaged(&starts, 5 * sizeof(int));
  for (int i = 0; i < 5; ++i) lengths[i] = i + 1;
  row_starts(lengths, starts, 5);
  cudaDeviceSynchronize();
  for (int i = 0; i < 5; ++i) printf("%d ", starts[i]);
}
