// Asks the kernel whether another process is using the CPU.
#pragma once

#include <sys/types.h>

#include <chrono>

namespace understudy::engine {

class CpuActivity {
 public:
  /// Whether the process has used processor time since the last call, or has a thread that waits
  /// for a processor. Neither holds for one that is stopped, deadlocked or gone.
  bool is_busy(pid_t process);

 private:
  std::chrono::nanoseconds used_{0};
};

}  // namespace understudy::engine
