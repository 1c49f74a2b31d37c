// What a scheduler or launcher tells each of the processes that it starts with one command.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runs/cluster.hpp"

namespace understudy::engine {

struct Launched {
  std::uint32_t rank = 0;             ///< 0 is the root.
  std::optional<std::uint32_t> size;  ///< Kubernetes does not say.
  std::optional<HostPort> root;       ///< Only torchrun's variables say.
  std::string id;                     ///< Tells this launch from others.
  bool on_one_host = false;
};

/// Nothing outside a launch. Throws InputError if a variable is not what it should be.
std::optional<Launched> read_launcher();

}  // namespace understudy::engine
