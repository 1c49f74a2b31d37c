// Loops on the host's threads, for work that needs more than a kernel may do: memory of its own,
// containers, or the standard library. They never run on a GPU.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy {

/// Like an `Array` without views, for values that stay on the host. Its `[]` is a plain load.
template <class T>
using HostArray = detail::Array<T>;

/// How many threads run tasks and kernels at once. A result must not depend on it.
unsigned host_threads();

/// Calls `task(begin, end)` for ranges of `grain` indices that cover 0 to `count`, at once and in
/// any order. For a deterministic job, no range may see what another has written.
template <class Task>
void for_each_range(std::size_t count, std::size_t grain, const Task& task) {
  detail::parallel_chunks(count, grain, task);
}

/// Lends each running task a `T` of its own, and makes only as many as run at once. A task gets
/// whichever is free, so it must leave it as it found it.
///
///     ScratchPool<SparseSums> pool([&] { return SparseSums(keys); });
///     for_each_range(n, 256, [&](auto begin, auto end) { pool.use([&](SparseSums& sums) {...});
///     });
template <class T>
class ScratchPool {
 public:
  explicit ScratchPool(std::function<T()> make) : make_(std::move(make)) {}

  template <class Task>
  void use(const Task& task) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<T> scratch = free_.empty() ? nullptr : std::move(free_.back());
    if (scratch) free_.pop_back();
    lock.unlock();
    if (!scratch) scratch = std::make_unique<T>(make_());
    task(*scratch);
    lock.lock();
    free_.push_back(std::move(scratch));
  }

 private:
  std::function<T()> make_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> free_;
};

}  // namespace understudy
