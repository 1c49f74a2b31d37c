// The `join` command: running this host as a node of a run whose root is elsewhere.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "runs/launch/run.hpp"

namespace understudy::engine {

struct JoinRequest {
  ClusterRequest cluster;
  std::string key;                       ///< Overrides any key file.
  std::filesystem::path run_folder;      ///< If the user gave one.
  std::filesystem::path scratch_folder;  ///< Overrides the root's setting.
  Seconds timeout{60};                   ///< For finding the root, each time.
  bool launched = false;                 ///< See `node::Join`.
  std::function<void(const std::string&)> inform;
  std::function<void(const std::string&)> warn;
};

/// Serves the run until it ends, and rejoins whenever the root gives up on this node. `error` is
/// empty if the root has already reported the problem. Changes the working folder.
RunEnd join(JoinRequest request, StopSwitch& stop);

}  // namespace understudy::engine
