// Estimates the memory for loading a graph, from a sample of its file.
#pragma once

#include "graph/load/graph_input.hpp"

namespace understudy::engine {

/// Throws InputError if this host's part of the edges cannot fit in its memory.
void require_memory_for(const GraphInput& input, int workers);

}  // namespace understudy::engine
