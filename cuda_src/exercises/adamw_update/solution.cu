// One step of AdamW on `count` weights. `step` counts from 1.
#include <cmath>
#include <cstdio>

constexpr float BETA1 = 0.9f, BETA2 = 0.99f, EPSILON = 1e-8f;

__global__ void update(float* weights, const float* gradients, float* means, float* squares,
                       int count, float rate, float decay, float mean_share, float square_share) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  // SOLUTION
  float gradient = gradients[i];
  float mean = BETA1 * means[i] + (1 - BETA1) * gradient;
  float square = BETA2 * squares[i] + (1 - BETA2) * gradient * gradient;
  means[i] = mean;
  squares[i] = square;
  // STARTER
  //| // TODO: bring means[i] and squares[i] up to date
  // END

  // SOLUTION
  float direction = mean / mean_share / (sqrtf(square / square_share) + EPSILON);
  weights[i] -= rate * (direction + decay * weights[i]);
  // STARTER
  //| // TODO: divide each by its share, and move weights[i]
  // END
}

void adamw_update(float* weights, const float* gradients, float* means, float* squares, int count,
                  float rate, float decay, int step) {
  // SOLUTION
  float mean_share = 1 - powf(BETA1, step);
  float square_share = 1 - powf(BETA2, step);
  // STARTER
  //| float mean_share = 1;    // TODO
  //| float square_share = 1;  // TODO
  // END
  update<<<(count + 255) / 256, 256>>>(weights, gradients, means, squares, count, rate, decay,
                                       mean_share, square_share);
}

int main() {
  float* all;  // three weights, then their gradients, means and squares
  cudaMallocManaged(&all, 12 * sizeof(float));
  float start[12] = {1, 1, 1, 100, 0.01f, -5};
  for (int i = 0; i < 12; ++i) all[i] = start[i];
  adamw_update(all, all + 3, all + 6, all + 9, 3, 0.1f, 0, 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < 3; ++i) printf("%.3f ", all[i]);
}
