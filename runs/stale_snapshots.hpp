// Keeps the snapshots of an older run apart from those of a new one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runs/job_description.hpp"

namespace understudy::engine {

/// Moves the files that are named like snapshots of `outputs`, from superstep `first` on, into a
/// folder beside them: those of field.npy into field.npy.older. Nothing shows that a run made them,
/// so they are not removed. Returns what there is to tell. Throws FatalError.
std::vector<Event> move_stale_snapshots(const std::map<std::string, std::string>& outputs,
                                        std::uint64_t first, const JobDescription& job);

}  // namespace understudy::engine
