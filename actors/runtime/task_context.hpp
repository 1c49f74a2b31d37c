// Tracks which worker each thread is working for, so that a failure can be attributed to it.
#pragma once

#include <optional>
#include <stdexcept>
#include <utility>

#include "messages/protocol/failure.hpp"

namespace understudy::engine {

/// What a thread is doing on a worker's behalf.
struct TaskContext {
  WorkerId worker;
  Place place;
};

/// A signal handler may read it.
std::optional<TaskContext>& this_thread_task();

/// Gives this thread a stack on which a signal handler can run after the usual one has overflowed.
void reserve_signal_stack();

/// Converts the exception that is being handled into a failure of this thread's task.
Failure failure_from_current_exception();

/// An exception from a job in another language, whose binding has classified it.
struct InterpreterError : std::runtime_error {
  explicit InterpreterError(Failure described)
      : std::runtime_error(described.cause), failure(std::move(described)) {}

  Failure failure;
};

}  // namespace understudy::engine
