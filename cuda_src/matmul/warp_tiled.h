// The plain FP32 kernel that the split rungs fall back on.
#pragma once

#include "rung.h"

constexpr int redo_tile = 128;

// Computes the redo_tile x redo_tile tiles of C whose entry in `wanted` is set; all, if it is null.
void multiply_tiles(const float* a, const float* b, float* c, int m, int n, int k,
                    const int* wanted, cudaStream_t stream);
