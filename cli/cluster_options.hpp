// The options that spread a run over hosts, and the part that this process then has in it.
#pragma once

#include <optional>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/launchers.hpp"
#include "runs/join.hpp"

namespace understudy::engine {

/// Those that a node has too.
std::vector<Option> node_options();
std::vector<Option> cluster_options();

/// The launch that makes this process one of a cluster, if any does. These three throw InputError.
std::optional<Launched> launch_of(const Arguments& arguments);

/// Completes the request of a root.
void read_cluster(const Arguments& arguments, const std::optional<Launched>& launched,
                  RunRequest& request);

/// For a node that `launched` has started, or that is given its root's address by position.
JoinRequest read_join(const Arguments& arguments, const std::optional<Launched>& launched);

}  // namespace understudy::engine
