// The options that spread a run over hosts, and this process's role in it (root or node).
#pragma once

#include <optional>
#include <vector>

#include "cli/options/arguments.hpp"
#include "cli/options/launchers.hpp"
#include "runs/cluster/join.hpp"

namespace understudy::engine {

/// The cluster options that `join` accepts too.
std::vector<Option> node_options();
std::vector<Option> cluster_options();

/// The launch that makes this process one of a cluster, if any does. These four throw InputError.
std::optional<Launched> launch_of(const Arguments& arguments);

/// Completes the request of a root.
void read_cluster(const Arguments& arguments, const std::optional<Launched>& launched,
                  RunRequest& request);

/// For a `run` command that serves as a node.
JoinRequest read_join(const Arguments& arguments, const std::optional<Launched>& launched);
JoinRequest read_join_command(const Arguments& arguments);

}  // namespace understudy::engine
