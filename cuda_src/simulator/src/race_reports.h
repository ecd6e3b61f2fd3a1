// Puts a race into words.
#pragma once

#include "races.h"

namespace cudasim {

// The running thread's access, and an earlier one that nothing orders before it.
struct Conflict {
  Access access;
  uintptr_t byte;
  Record past;
  Op past_op;
  uint3 past_block;
  bool same_block;
  bool was_unset;
};

void report_race(const Conflict& conflict);

}  // namespace cudasim
