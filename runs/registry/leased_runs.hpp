// Follows a run to its present root through its lease, for hosts that share no registry.
#pragma once

#include <optional>

#include "runs/cluster/lease_files.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

/// Nothing unless the run's directory has a lease of this run.
std::optional<LeaseRecord> lease_of(const RunEntry& run);

/// Whether a host that joins would go on with the run, even if it has no root now.
bool may_fail_over(const RunEntry& run);

/// Brings the entry's last launch up to date with the lease, or adds that of a later root.
/// `is_live_here` is whether a root has the lock on the run's record.
void follow_lease(RunEntry& run, bool is_live_here);

/// Asks whichever root has the lease to stop, and waits until the run has ended. Returns false if
/// no root was left to do it. Throws std::system_error.
bool stop_through_lease(const std::filesystem::path& folder, const LeaseRecord& lease,
                        bool at_once);

}  // namespace understudy::engine
