// A few threads, kept between calls. Not OpenMP: clang often lacks it, and it breaks after fork.
#pragma once

#include <functional>

// The cores that this process may use, or OMP_NUM_THREADS if that is fewer.
int thread_count();

// Calls work(task, worker) for each task below `tasks`, on up to `threads` threads, the caller
// among them. Rethrows the first exception. Calls that need the pool take turns.
void parallel_for(long tasks, int threads, const std::function<void(long task, int worker)>& work);
