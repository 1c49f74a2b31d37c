// A host's part in a run whose root is elsewhere.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "runs/run.hpp"

namespace understudy::engine {

struct JoinRequest {
  ClusterRequest cluster;
  std::string key;                       ///< In place of any file's.
  std::filesystem::path run_folder;      ///< If the user gave one.
  std::filesystem::path scratch_folder;  ///< In place of the root's.
  Seconds timeout{60};                   ///< For finding the root, each time.
  bool launched = false;                 ///< See `node::Join`.
  std::function<void(const std::string&)> inform;
  std::function<void(const std::string&)> warn;
};

/// Serves the run until it ends, and joins it again whenever this node is given up. `error` is
/// empty where the root has said what there is to say. It changes the working folder.
RunEnd join(JoinRequest request, StopSwitch& stop);

}  // namespace understudy::engine
