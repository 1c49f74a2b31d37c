// Support for running a job inside the user's own program, as `understudy::run` does.
#pragma once

#include <csignal>

#include "runs/launch/request.hpp"

namespace understudy::engine {

/// Keeps the workers in this process, unless `understudy::serve` was called with the job. Throws
/// InputError if the request needs processes that nothing would serve, or would kill this one.
void fit_to_host_program(RunRequest& request);

/// While it lives, a closed pipe or a file at its size limit is only an error of the write, on this
/// thread and on those that it starts. No signal's handler is changed.
class HeldWriteSignals {
 public:
  HeldWriteSignals();
  HeldWriteSignals(const HeldWriteSignals&) = delete;
  HeldWriteSignals& operator=(const HeldWriteSignals&) = delete;
  ~HeldWriteSignals();

 private:
  sigset_t held_{};  ///< Those that the program had not blocked itself.
};

}  // namespace understudy::engine
