// The simulator's stand-in for the CUDA runtime header. Like nvcc, the build includes it in
// every .cu file.
#pragma once

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <new>
#include <utility>

#include "cudasim/atomics.h"
#include "cudasim/kernel.h"
#include "cudasim/keywords.h"
#include "cudasim/maths.h"
#include "cudasim/runtime_api.h"
#include "cudasim/vectors.h"
#include "cudasim/warp.h"
