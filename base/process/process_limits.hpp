// Explains failures caused by resource limits on threads, processes and address space. These
// surface as exceptions that do not name the limit, often from inside a library.
#pragma once

#include <optional>
#include <string>

namespace understudy::engine {

/// Such as "the limit of 512 MB on address space (ulimit -v 500000)". Empty if there is none.
std::string address_space_limit();

/// If such a limit has caused the exception that is being handled: what failed, and the limit.
std::optional<std::string> limit_behind_current_exception();

/// Prints the cause as an error, and exits with 69. Worker processes die with their root, and its
/// checkpoints stay.
[[noreturn]] void exit_at_limit(const char* cause);

/// CAF aborts when it cannot start a thread. From now on, where a limit would abort the
/// process, `leave` is called with the cause. It must end the process without allocating. Only the
/// first call counts; make it before any thread starts.
void prepare_for_limits(void (*leave)(const char* cause) = exit_at_limit);

/// Makes a failed allocation on this thread call `leave` too. CAF would otherwise catch the
/// exception and silently end one of its own actors, and the run would hang.
void leave_when_this_thread_cannot_allocate();

}  // namespace understudy::engine
