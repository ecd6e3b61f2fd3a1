// The parts of module.cuh that hold no device code. They count as system headers, so the simulator
// does not spend time translating them again for every module.
#pragma once
#pragma GCC system_header

#include "entry.h"
#include "members.h"
#include "variables.h"
