// What an edge list says about itself in its opening comments, as those of SNAP and KONECT do.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/content.hpp"

namespace understudy::engine {

struct Declarations {
  bool undirected = false;
  std::uint64_t edges = 0;  ///< 0 if it does not say.
  std::string_view count_line;
};

/// Leaves out what an option overrides. Throws InputError for a bipartite graph, unless the user
/// has said how to read its ids.
Declarations read_declarations(const Content& content);

}  // namespace understudy::engine
