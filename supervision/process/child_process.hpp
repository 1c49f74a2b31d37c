// One worker process, as its parent sees it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/background_writer.hpp"
#include "base/files/descriptor.hpp"
#include "base/files/rolling_text.hpp"
#include "base/process/cpu_activity.hpp"
#include "base/process/memory_limits.hpp"
#include "supervision/process/process_setup.hpp"

namespace understudy::engine {

/// A worker process that ends at a limit writes this to its crash pipe, and then the cause.
inline constexpr std::string_view kLimitPrefix = "limit reached: ";

/// The child is this same executable. It dies with the thread that started it, however that ends.
/// Its output is forwarded to this process's standard error. A worker process below a wrapper
/// dies with this object.
class ChildProcess {
 public:
  /// `on_end` is called on another thread when the child has ended. Throws std::system_error.
  ChildProcess(ProcessSetup setup, std::function<void()> on_end);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills and reaps the child, unless that is done.
  ~ChildProcess();

  pid_t pid() const { return pid_; }

  /// SIGKILL. Until the child is reaped, its pid cannot pass to another process.
  void kill() const;

  /// Whether the worker process has run since the last call, or is waiting for a processor.
  bool is_busy();

  /// Waits for the child to end, and returns the cause.
  Failure reap();

  /// The end of what it has printed.
  std::string output();

 private:
  /// Returns false at the end of the pipe.
  bool forward_output();
  void forward_until_reaped();

  OomWatch oom_watch_;
  CpuActivity activity_;
  bool wrapped_;
  Descriptor output_pipe_;
  Descriptor crash_pipe_;
  Descriptor crash_writer_;  ///< Kept only below a wrapper.
  Descriptor reaped_event_;
  pid_t pid_ = 0;
  bool reaped_ = false;

  std::mutex output_mutex_;
  std::string output_;
  std::optional<BackgroundWriter> kept_output_;
  std::thread forwarder_;
  std::thread waiter_;
};

}  // namespace understudy::engine
