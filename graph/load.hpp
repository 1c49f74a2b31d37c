// From the user's files to a partition.
#pragma once

#include "graph/collectives.hpp"
#include "graph/graph_input.hpp"
#include "graph/partition.hpp"

namespace understudy::engine {

/// Loads this worker's partition, together with all the others.
Partition load_partition(const Team& team, const GraphOptions& options);

/// Rebuilds the very same partition alone, from the whole input and the notes that were kept.
Partition reload_partition(Reloading& reloading, int worker, const GraphOptions& options);

}  // namespace understudy::engine
