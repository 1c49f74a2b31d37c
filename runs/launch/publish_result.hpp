// The fifth step of a launch: publishing the outputs, and reporting how the run ended.
#pragma once

#include "runs/launch/locked_run.hpp"

namespace understudy::engine {

/// Publishes the outputs of a success. If `cacheable`, a later --cache may reuse them.
RunEnd publish_result(const LaunchContext& context, ResolvedRequest& resolved, LockedRun& run,
                      const Outcome& outcome, bool cacheable);

/// For --cache: publishes the outputs of an identical earlier run, if there is one.
std::optional<RunEnd> publish_cached_result(const LaunchContext& context, ResolvedRequest& resolved,
                                            LockedRun& run);

}  // namespace understudy::engine
