// The way from a kernel's template to the process's threads.
#pragma once

#include <cstddef>

namespace understudy::detail {

void run_tasks(std::size_t count, void (*task)(const void* context, std::size_t index),
               const void* context);

/// Calls `task(0)` to `task(count - 1)` on the kernel threads, in any order, and waits for them.
template <class Task>
void parallel_for(std::size_t count, const Task& task) {
  run_tasks(
      count,
      [](const void* context, std::size_t index) { (*static_cast<const Task*>(context))(index); },
      &task);
}

}  // namespace understudy::detail
