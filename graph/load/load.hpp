// Loads a worker's partition of a graph from the user's files.
#pragma once

#include "graph/load/collectives.hpp"
#include "graph/load/graph_input.hpp"
#include "graph/partition.hpp"

namespace understudy::engine {

/// Loads this worker's partition, together with all the others.
Partition load_partition(const LoadGroup& group, const GraphOptions& options);

/// Rebuilds the very same partition alone, from the whole input and the notes that were kept.
Partition reload_partition(Reloading& reloading, int worker, const GraphOptions& options);

}  // namespace understudy::engine
