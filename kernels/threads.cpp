#include "kernels/threads.hpp"

#include <cstddef>
#include <mutex>

#include "kernels/thread_pool.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// Not destroyed at exit, when a worker that was given up may still be inside a kernel.
ThreadPool* pool = nullptr;

}  // namespace

void set_kernel_threads(unsigned count) {
  delete pool;
  pool = nullptr;
  if (count > 1) pool = new ThreadPool(count);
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

unsigned kernel_threads() { return pool != nullptr ? pool->threads() : 1; }

}  // namespace understudy::engine

void understudy::detail::run_tasks(std::size_t count, void (*task)(const void*, std::size_t),
                                   const void* context) {
  if (engine::pool == nullptr || count < 2) {
    for (std::size_t index = 0; index < count; ++index) task(context, index);
    return;
  }
  engine::pool->run(count, task, context);
}
