// Reads the further columns of a worker's edges.
//
// The graph is loaded a second time, with every repeat and with the offset of each edge's record as
// its weight. Each worker then parses the records of its own edges. So the loading of a job without
// such columns pays nothing for them.
#pragma once

#include <vector>

#include "graph/load/graph_input.hpp"
#include "graph/partition.hpp"
#include "understudy/array.hpp"

namespace understudy::engine {

/// One column, parallel to the items of a partition's `in_edges` and `out_edges`.
struct EdgeValues {
  understudy::Array<double> in;
  understudy::Array<double> out;
};

/// Returns the columns `options.further` for the edges of `partition`. `offsets` is the same
/// partition, loaded with `options.wants_offsets`.
std::vector<EdgeValues> read_edge_columns(const GraphOptions& options, const Partition& partition,
                                          const Partition& offsets);

}  // namespace understudy::engine
