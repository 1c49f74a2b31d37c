// A host of a cluster, which is a node or the root in turn until the run ends.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runs/cluster/join.hpp"
#include "understudy/main.hpp"

namespace understudy::engine {

/// Returns this program's job of that name, which may refer to the name's bytes.
using JobFinder = std::function<std::optional<detail::JobType>(const std::string& name)>;

struct ClusterHost {
  JoinRequest request;
  JobFinder find_job;
  bool quiet = false;
  KnownRun known;
};

/// Begins as a node. Throws InputError or Unavailable.
RunEnd serve_in_cluster(ClusterHost& host, StopSwitch& stop);

}  // namespace understudy::engine
