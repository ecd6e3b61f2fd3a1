#include "state/threads.h"

#include <algorithm>
#include <utility>

#include "checks/async_hazards.h"
#include "checks/findings.h"
#include "checks/lanes_out_of_step.h"
#include "checks/races.h"
#include "checks/stalls.h"
#include "execution/shared_memory.h"
#include "execution/signals.h"
#include "execution/waiting.h"
#include "state/launch.h"
#include "traces/trace.h"

namespace cudasim {

Thread* const block_threads = new Thread[1024]();
// The attribute is repeated, or g++ would prepare for a call at every use in this file.
__thread Thread* running __attribute__((tls_model("initial-exec"))) = nullptr;

namespace {

constexpr uint64_t idle_poll_limit = 1 << 22;
constexpr int polls_per_turn = 64 * 32;

struct Warp {
  uint64_t values[32];
  unsigned partners[32];
};

Context scheduler;
Warp warps[32];
unsigned thread_count;
int barrier_votes, barrier_result;
uint64_t polls, idle_polls;
bool launch_stopped;

uint64_t step_budget = UINT64_MAX, steps;

// The lanes that have yet to take this turn. Each hands over straight to the next, which has most
// often stopped in the same calls, so the processor predicts its returns.
Thread* turn_lanes;
unsigned turn_rest;

Thread* next_in_turn() {
  if (!turn_rest || launch_stopped) return nullptr;
  Thread* next = turn_lanes + __builtin_ctz(turn_rest);
  turn_rest &= turn_rest - 1;
  return next;
}

void become(Thread& thread) {
  threadIdx = thread.index;
  running = &thread;
  if (current_launch.cluster_size > 1) blockIdx.x = current_launch.first_block_x + cluster_rank();
}

void thread_main();
Thread* starting;

// `next` is null for the scheduler.
void hand_over(Context& from, Thread* next) {
  if (!next) return switch_context(from, scheduler);
  if (!next->stack) {
    starting = next;
    next->stack = take_stack();
    prepare_context(next->context, next->stack, thread_main);
  }
  // The thread after it has waited long enough to drop out of the cache.
  if (const Thread& later = block_threads[(next->id + 1) % 1024]; later.stack) {
    prefetch_context(later.context);
    __builtin_prefetch(later.calls.data());
  }
  switch_context(from, next->context);
}

// Returns the stack, on which the caller is still running.
char* end_thread(Thread& thread) {
  settle_doubtful_writes();
  thread.status = Status::finished;
  idle_polls = 0;
  return std::exchange(thread.stack, nullptr);
}

// A thread that has not begun takes over the fiber of one that has ended.
void thread_main() {
  for (Thread* thread = starting;;) {
    become(*thread);
    current_launch.call.run_thread(current_launch.call.arguments);
    char* stack = end_thread(*thread);
    Thread* next = next_in_turn();
    if (!next || next->stack) {
      return_stack(stack);
      hand_over(thread->context, next);
    }
    (thread = next)->stack = stack;
  }
}

void take_turns(Thread* lanes, unsigned chosen) {
  turn_lanes = lanes;
  turn_rest = chosen;
  while (Thread* next = next_in_turn()) hand_over(scheduler, next);
  running = nullptr;
}

template <class Test>
unsigned lanes_where(const Thread* lanes, unsigned count, Test test) {
  unsigned mask = 0;
  for (unsigned lane = count; lane--;) mask = 2 * mask + test(lanes[lane]);
  return mask;
}

// Frees each group whose live members have all arrived.
void release_warp_calls(Thread* lanes, unsigned count) {
  unsigned waiting = 0, live = 0;
  for (unsigned lane = count; lane--;) {
    waiting = 2 * waiting + (lanes[lane].status == Status::at_warp_call);
    live = 2 * live + (lanes[lane].status != Status::finished);
  }
  Warp& warp = warps[lanes->id / 32];
  while (waiting) {
    const Thread& first = lanes[__builtin_ctz(waiting)];
    const unsigned group = waiting & lanes_where(lanes, count, [&](auto& t) {
                             return t.warp_mask == first.warp_mask &&
                                    (first.warp_mask || t.waiting_pc == first.waiting_pc);
                           });
    waiting &= ~group;
    if (first.warp_mask & live & ~group) continue;
    if (first.warp_mask) order_lanes(lanes, group, group == live);
    const size_t path = first.path();
    bool are_apart = false;
    for (unsigned rest = group; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      are_apart |= lanes[lane].path() != path || lanes[lane].met_lanes_elsewhere;
      warp.values[lane] = lanes[lane].offered;
      warp.partners[lane] = group;
      lanes[lane].status = Status::ready;
    }
    if (are_apart && first.warp_mask) note_where_lanes_met(lanes, group);
  }
}

// Tracing steps the lanes that are furthest behind, so that they rejoin as a GPU's do.
unsigned furthest_behind(const Thread* lanes, unsigned ready) {
  unsigned chosen = 0;
  for (; ready; ready &= ready - 1) {
    const int lane = __builtin_ctz(ready);
    const auto& best = lanes[chosen ? __builtin_ctz(chosen) : lane].position;
    if (lanes[lane].position == best)
      chosen |= 1u << lane;
    else if (lanes[lane].position < best)
      chosen = 1u << lane;
  }
  return chosen;
}

// Runs one warp until it waits or has polled for a while. True if it could still run.
bool run_warp(Thread* lanes, unsigned count) {
  for (const uint64_t turn_ends = polls + polls_per_turn; !(launch_stopped |= interrupted);) {
    unsigned ready = lanes_where(lanes, count, [](auto& t) { return t.status == Status::ready; });
    if (!ready) return false;
    if (polls >= turn_ends) return true;
    // A lane that spins may be waiting for one further on.
    if (tracing && idle_polls < polls_per_turn / 2) ready = furthest_behind(lanes, ready);
    take_turns(lanes, ready);
    if (tracing) end_trace_step(lanes, ready);
    release_warp_calls(lanes, count);
  }
  return false;
}

void start_threads() {
  thread_count = current_launch.threads_together();
  Thread* thread = block_threads;
  for (unsigned z = 0; z < blockDim.z * current_launch.cluster_size; ++z)
    for (unsigned y = 0; y < blockDim.y; ++y)
      for (unsigned x = 0; x < blockDim.x; ++x, ++thread) {
        thread->id = thread - block_threads;
        thread->index = {x, y, z % blockDim.z};
        thread->status = Status::ready;
        thread->has_stored = thread->left_early = false;
        thread->abandoned = thread->missed_barrier = thread->inside_atomic = false;
        thread->leaving_statement_line = 0;
        thread->peeked_address = thread->polled[0] = thread->polled[1] = nullptr;
        thread->local_arrays = nullptr;
        thread->calls.clear();
        thread->only_syncs = thread->met_lanes_elsewhere = false;
        thread->recursion_bytes = thread->recursion_depth = 0;
        thread->copy_groups = thread->unset_local_bytes = 0;
        thread->copies.clear();
        thread->position.clear();
        thread->clock = nullptr;
        thread->is_untraced = false;
      }
  barrier_votes = 0;
  idle_polls = 0;
  launch_stopped = false;
}

bool run_until_all_wait() {
  for (bool busy = true; busy && !launch_stopped;) {
    busy = false;
    for (unsigned first = 0; first < thread_count; first += 32)
      busy |= run_warp(block_threads + first, std::min(32u, thread_count - first));
    if (busy && idle_polls > idle_poll_limit) {
      report_endless_wait(thread_count);
      return false;
    }
  }
  return !launch_stopped;
}

bool run_threads() {
  while (run_until_all_wait()) {
    Thread* const end = block_threads + thread_count;
    if (std::all_of(block_threads, end, [](auto& t) { return t.status == Status::finished; }))
      return !current_launch.has_async_work || check_async_work_ended();
    auto any_is = [&](Status status) {
      return current_launch.has_async_work &&
             std::any_of(block_threads, end, [&](auto& t) { return t.status == status; });
    };
    if (any_is(Status::ready)) continue;  // A later warp has woken it.
    if (any_is(Status::blocked)) {
      if (resolve_stall()) continue;
      return false;
    }
    if (!check_barrier(thread_count)) return false;
    order_block(thread_count);
    if (tracing) count_barrier(thread_count);
    barrier_result = std::exchange(barrier_votes, 0);
    for (Thread* thread = block_threads; thread != end; ++thread)
      if (thread->status == Status::at_barrier) thread->status = Status::ready;
  }
  return false;
}

}  // namespace

bool run_block(uint64_t flat_index) {
  start_threads();
  begin_block_epoch(flat_index, thread_count);
  begin_block_shared_memory();
  if (current_launch.has_async_work) begin_async_block();
  if (run_threads()) return true;
  for (unsigned id = 0; id < thread_count; ++id)
    if (char* stack = std::exchange(block_threads[id].stack, nullptr)) return_stack(stack);
  return false;
}

void suspend(Status status) {
  settle_doubtful_writes();
  Thread& thread = *running;
  thread.status = status;
  if (status != Status::ready) idle_polls = 0;
  hand_over(thread.context, next_in_turn());
  become(thread);
}

void note_progress() { idle_polls = 0; }

void poll(const void* address, void* pc) {
  Thread& thread = *running;
  ++polls;
  if (address == thread.polled[0] || address == thread.polled[1] || !address) {
    ++idle_polls;
  } else {
    thread.polled[1] = std::exchange(thread.polled[0], address);
    idle_polls = 0;
  }
  thread.waiting_pc = pc;
  suspend(Status::ready);
}

void abandon_thread() {
  running->abandoned = true;
  return_stack(end_thread(*running));
  hand_over(running->context, nullptr);
  __builtin_unreachable();
}

void stop_launch() {
  launch_stopped = true;
  abandon_thread();
}

extern "C" CUDASIM_API void cudasim_allow_steps(uint64_t count) {
  step_budget = count;
  steps = 0;
}

void count_step(void* pc) {
  if (++steps <= step_budget) return;
  report_step_budget(step_budget, pc);
  stop_launch();
}

WarpExchange exchange_in_warp(unsigned mask, uint64_t value, void* pc) {
  Thread& thread = *running;
  if (thread.met_lanes_elsewhere) stop_if_out_of_step(mask, pc);
  thread.warp_mask = mask;
  thread.offered = value;
  thread.waiting_pc = pc;
  suspend(Status::at_warp_call);
  const Warp& warp = warps[thread.id / 32];
  return {warp.partners[thread.id % 32], warp.values};
}

int barrier(const char* file, int line, bool vote) {
  require_kernel("__syncthreads");
  if (current_launch.cluster_size > 1)
    return sync_block_of_cluster(vote, __builtin_return_address(0));
  running->barrier = {file, line};
  running->leaving_statement_line = 0;
  barrier_votes += vote;
  suspend(Status::at_barrier);
  return barrier_result;
}

void enter_call(const char* file, int line, unsigned site, size_t turn, bool may_reach_barrier,
                bool is_in_every_turn) noexcept {
  if (!running) return;
  constexpr size_t mixer = 0x9e3779b97f4a7c15;
  const size_t path = ((running->path() ^ site) * mixer + turn) * mixer;
  // Member by member, since copying a struct that has just been filled stalls the processor.
  OpenCall& call = running->calls.emplace_back();
  call.at = {file, line};
  call.site = site;
  call.may_reach_barrier = may_reach_barrier;
  call.is_in_every_turn = is_in_every_turn;
  call.turn = turn;
  call.path = path;
}

void leave_call() noexcept {
  if (running) running->calls.pop_back();
}

bool in_kernel() { return running; }

void leave(int function_line, int statement_line) {
  if (!running) return;
  running->leaving_function_line = function_line;
  running->leaving_statement_line = statement_line;
}

void yield() {
  if (running) poll(nullptr, __builtin_return_address(0));
}

}  // namespace cudasim
