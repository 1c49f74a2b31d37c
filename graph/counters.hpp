// Counters that the kernel threads share.
#pragma once

#include <atomic>

#include "kernels/threads.hpp"

namespace understudy::engine {

/// Calls `work(bump)`, where `bump(counter)` adds one to a counter and returns its old value. It is
/// atomic only if there are several threads, since that takes five times as long.
template <class Work>
void with_counting(const Work& work) {
  if (kernel_threads() == 1) {
    work([](auto& counter) { return counter++; });
  } else {
    work([](auto& counter) {
      return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
    });
  }
}

}  // namespace understudy::engine
