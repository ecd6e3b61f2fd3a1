#include "thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace {

class Pool {
 public:
  void run(long tasks, int threads, const std::function<void(long, int)>& work) {
    std::lock_guard<std::mutex> turn(turn_);
    std::unique_lock<std::mutex> lock(mutex_);
    for (; started_ < threads; ++started_) std::thread(&Pool::serve, this, started_).detach();
    work_ = &work;
    tasks_ = unfinished_ = tasks;
    next_task_ = 0;
    threads_ = threads;
    ++job_;
    job_posted_.notify_all();
    take_tasks(lock, 0);
    wait_until(lock, job_done_, [&] { return unfinished_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  // Spins briefly first: jobs come in bursts, and waking a thread takes longer than a small one.
  template <class Condition>
  void wait_until(std::unique_lock<std::mutex>& lock, std::condition_variable& signal,
                  Condition condition) {
    lock.unlock();
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    while (!condition() && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
    lock.lock();
    signal.wait(lock, condition);
  }

  void serve(int worker) {
    std::unique_lock<std::mutex> lock(mutex_);
    for (long served = 0;;) {
      wait_until(lock, job_posted_, [&] { return job_ != served; });
      served = job_;
      take_tasks(lock, worker);
    }
  }

  void take_tasks(std::unique_lock<std::mutex>& lock, int worker) {
    while (worker < threads_ && next_task_ < tasks_) {
      const long task = next_task_++;
      std::exception_ptr failure;
      lock.unlock();
      try {
        (*work_)(task, worker);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (!failure_) failure_ = failure;
      if (--unfinished_ == 0) job_done_.notify_one();
    }
  }

  std::mutex turn_, mutex_;
  std::condition_variable job_posted_, job_done_;
  const std::function<void(long, int)>* work_ = nullptr;
  std::atomic<long> job_{0}, unfinished_{0};
  long tasks_ = 0, next_task_ = 0;
  int threads_ = 0, started_ = 1;
  std::exception_ptr failure_;
};

// Never destroyed, as its threads outlive main. A forked child has none of them, so starts anew.
Pool* workers = (pthread_atfork(nullptr, nullptr, [] { workers = new Pool; }), new Pool);

}  // namespace

int thread_count() {
  static const int count = [] {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    const int asked = getenv("OMP_NUM_THREADS") ? atoi(getenv("OMP_NUM_THREADS")) : 0;
    return asked > 0 ? std::min(asked, cores) : cores;
  }();
  return count;
}

void parallel_for(long tasks, int threads, const std::function<void(long, int)>& work) {
  if (tasks > 1 && threads > 1) return workers->run(tasks, std::min<long>(threads, tasks), work);
  for (long task = 0; task < tasks; ++task) work(task, 0);
}
