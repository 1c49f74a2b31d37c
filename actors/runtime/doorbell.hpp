// Lets threads of several processes sleep until something has changed.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

namespace understudy::engine {

/// A futex in shared memory. It starts as zeros, and a process may die in any of its calls.
///
/// A sleeper calls `announce`, checks its condition once more, and calls `sleep`. Whoever changes
/// the condition calls `ring_if_awaited` afterwards.
class alignas(64) Doorbell {
 public:
  std::uint32_t announce() {
    const std::uint32_t rings = rings_;
    awaited_ = 1;
    return rings;
  }

  /// Returns false after `seconds` without a ring.
  bool sleep(std::uint32_t announced, std::time_t seconds) {
    const timespec timeout{.tv_sec = seconds};
    ::syscall(SYS_futex, &rings_, FUTEX_WAIT, announced, &timeout, nullptr, 0);
    return rings_ != announced;
  }

  void ring_if_awaited() {
    if (awaited_ != 0) ring();
  }

  void ring() {
    awaited_ = 0;
    ++rings_;
    ::syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
  }

 private:
  std::atomic<std::uint32_t> rings_;
  std::atomic<std::uint32_t> awaited_;
};

}  // namespace understudy::engine
