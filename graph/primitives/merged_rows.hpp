// Builds the rows of a contracted graph from those of the vertices that each row stands for.
#pragma once

#include <cstdint>
#include <span>

#include "understudy/local_graph.hpp"

namespace understudy::engine {

/// One worker's rows. Their ends are indices.
struct MergedRows {
  understudy::Array<std::uint32_t> cuts;  ///< Each worker's first row, and then the number of rows.
  understudy::Array<std::uint64_t> offsets;
  understudy::Array<std::uint32_t> ends;
  understudy::Array<double> weights;
};

/// A collective. `groups` has each slot's new index, and all workers together have `count` of
/// those.
MergedRows merge_rows(Step& step, const LocalGraph& graph, std::span<const std::uint32_t> groups,
                      std::uint32_t count);

}  // namespace understudy::engine
