// Whose fault a failure is, and of what kind.
#pragma once

#include <atomic>
#include <optional>

#include "messages/failure.hpp"

namespace understudy::engine {

/// What a thread is doing on a worker's behalf.
struct Duty {
  WorkerId worker;
  Place place;
};

/// This thread's. A signal handler may read it.
std::optional<Duty>& this_thread_duty();

/// The mailboxes of this process that are on their way to a log. A crash waits for them, since its
/// superstep can be replayed only with its mailbox. A signal handler may read it.
inline constinit std::atomic<int> mailboxes_being_logged = 0;

/// Counts among them while it lives.
struct BeingLogged {
  BeingLogged() { ++mailboxes_being_logged; }
  BeingLogged(const BeingLogged& /*other*/) : BeingLogged() {}
  BeingLogged& operator=(const BeingLogged&) = delete;
  ~BeingLogged() { --mailboxes_being_logged; }
};

/// Gives this thread a stack on which a signal handler can run after the usual one has overflowed.
void reserve_signal_stack();

/// The exception that is being handled, as a failure of this thread's duty.
Failure failure_from_current_exception();

}  // namespace understudy::engine
