// Threads that help with the loops of other threads.
//
// oneTBB does not serve here: it starts its threads from inside a loop, and if the system refuses
// one, that loop may wait for ever.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace understudy::engine {

class ThreadPool {
 public:
  using Task = void (*)(const void* context, std::size_t index);

  /// Helpers join a loop only while fewer than `threads` threads are computing, callers included.
  explicit ThreadPool(unsigned threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// No loop may be running.
  ~ThreadPool();

  unsigned threads() const { return threads_; }

  /// Calls `task` with each index below `count`, and waits. The caller takes part in its own loop
  /// and in no other. Any thread may call this, and so may a task. The first exception of a task
  /// ends the loop and is rethrown. Throws std::system_error, before any task runs, if the helpers
  /// cannot be started.
  void run(std::size_t count, Task task, const void* context);

 private:
  class Loop;

  void open(Loop& loop, bool nested);
  void close(Loop& loop, bool nested);
  void help();
  Loop* loop_to_help() const;

  const unsigned threads_;
  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::condition_variable helpers_left_;
  std::atomic<std::uint64_t> offers_ = 0;  ///< Changes under the mutex, and is polled without it.
  std::vector<Loop*> open_;
  unsigned computing_ = 0;
  bool closing_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace understudy::engine
