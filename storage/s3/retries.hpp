// How long a request to an object store is repeated.
#pragma once

#include <functional>

#include "base/seconds.hpp"

namespace understudy::engine {

struct Retries {
  /// No attempt begins later than this after the first. With 0 there is only one.
  Seconds patience{600};
  /// An attempt that moves no byte for this long has failed.
  Seconds stall{20};
  /// If set, it is called before each repeated attempt, and may throw to end the request.
  std::function<void()> before_retry;
  /// If set, it is asked a few times a second during attempts and pauses. Once it returns true, the
  /// request ends with ECANCELED.
  std::function<bool()> cancelled;
};

/// For a command that a user is waiting for, and for what a run can do without.
inline const Retries kBriefRetries{.patience = Seconds(10), .stall = Seconds(10)};

}  // namespace understudy::engine
