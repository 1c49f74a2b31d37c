// Reads the rank and size that mpirun, torchrun, Slurm or Kubernetes put in the environment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runs/cluster/cluster.hpp"

namespace understudy::engine {

struct Launched {
  std::uint32_t rank = 0;             ///< 0 is the root.
  std::optional<std::uint32_t> size;  ///< Unknown under Kubernetes.
  std::optional<HostPort> root;       ///< Known only under torchrun.
  std::string id;                     ///< Distinguishes this launch from others.
  bool on_one_host = false;
};

/// Nothing if no launcher started this process. Throws InputError if a variable is invalid.
std::optional<Launched> read_launcher();

}  // namespace understudy::engine
