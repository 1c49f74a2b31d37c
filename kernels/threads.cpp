#include "kernels/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>

#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

struct Pool {
  explicit Pool(unsigned count)
      : limit(tbb::global_control::max_allowed_parallelism, count),
        arena(static_cast<int>(count)) {}

  // Without it, oneTBB starts no more threads than the machine has cores.
  tbb::global_control limit;
  tbb::task_arena arena;
};

// Not destroyed at exit, when a worker that was given up may still be inside a kernel.
Pool* pool = nullptr;

}  // namespace

void set_kernel_threads(unsigned count) {
  delete pool;
  pool = nullptr;
  if (count > 1) pool = new Pool(count);
}

std::shared_ptr<const void> share_kernel_threads(unsigned count) {
  static std::mutex mutex;
  static std::size_t sharers = 0;
  std::unique_lock lock(mutex);
  if (sharers++ == 0) set_kernel_threads(count);
  lock.unlock();
  return {&sharers, [](const void* /*sharers*/) {
            const std::lock_guard guard(mutex);
            if (--sharers == 0) set_kernel_threads(1);
          }};
}

unsigned kernel_threads() { return pool != nullptr ? pool->arena.max_concurrency() : 1; }

}  // namespace understudy::engine

void understudy::detail::run_tasks(std::size_t count, void (*task)(const void*, std::size_t),
                                   const void* context) {
  if (engine::pool == nullptr || count < 2) {
    for (std::size_t index = 0; index < count; ++index) task(context, index);
    return;
  }
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto run = [&](std::size_t index) {
    try {
      if (!failed) task(context, index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  try {
    engine::pool->arena.execute([&] {
      // Isolated, so that a waiting worker never takes up another worker's tasks.
      tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, run); });
    });
  } catch (...) {
    // After oneTBB has failed to start a thread, its next loop may wait for ever. So the process
    // ends, and the terminate handler names the limit.
    std::terminate();
  }
  if (failure) std::rethrow_exception(failure);
}
