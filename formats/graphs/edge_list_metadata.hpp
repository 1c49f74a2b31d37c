// Reads the metadata that SNAP and KONECT edge lists have in their opening comments.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/bytes/content.hpp"

namespace understudy::engine {

struct EdgeListMetadata {
  bool undirected = false;
  std::uint64_t edges = 0;  ///< 0 if it does not say.
  std::string_view count_line;
};

/// Leaves out what an option overrides. Throws InputError for a bipartite graph, unless the user
/// has said how to read its ids.
EdgeListMetadata read_edge_list_metadata(const Content& content);

}  // namespace understudy::engine
