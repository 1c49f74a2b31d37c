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

constexpr std::size_t chunk_count(std::size_t size, std::size_t chunk) {
  return (size + chunk - 1) / chunk;
}

/// Calls `task(begin, end)` likewise, for runs of `chunk` indices that cover 0 to `size`.
template <class Task>
void parallel_chunks(std::size_t size, std::size_t chunk, const Task& task) {
  parallel_for(chunk_count(size, chunk), [&](std::size_t index) {
    const std::size_t begin = index * chunk;
    task(begin, size - begin < chunk ? size : begin + chunk);
  });
}

}  // namespace understudy::detail
