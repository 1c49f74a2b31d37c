// The type of an exception decides what happens to a job that throws it, in any hook:
//
//   TransientError   the worker restarts, with backoff, for as long as the restart budget lasts
//   FatalError       the run fails at once, with exit status 1
//   InputError       the run fails at once, with exit status 2
//   anything else    the worker restarts; the third failure in one superstep ends the run
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace understudy {

/// A failure that may be gone on the next attempt, such as a service that does not answer.
class TransientError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failure that no restart can cure.
class FatalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user's input, or the way that the job was called, is wrong.
class InputError : public FatalError {
 public:
  using FatalError::FatalError;

  /// Reads "file:line: cause". Lines count from 1.
  InputError(const std::string& file, std::uint64_t line, const std::string& cause)
      : FatalError(file + ":" + std::to_string(line) + ": " + cause) {}
};

}  // namespace understudy
