// The `join` command: running this host as a node of a run whose root is elsewhere.
#pragma once

#include <variant>

#include "runs/cluster/root_finder.hpp"

namespace understudy::engine {

/// Serves the run, and follows it from root to root, until it ends or this host wins the lease.
/// `error` is empty if the root has already reported the problem. Changes the working folder.
std::variant<RunEnd, std::shared_ptr<Lease>> join(const JoinRequest& request, KnownRun& known,
                                                  StopSwitch& stop);

}  // namespace understudy::engine
