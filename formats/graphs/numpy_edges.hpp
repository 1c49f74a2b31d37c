// Reads a graph from a NumPy array with one edge per row, or from a 2-by-N array of edges.
#pragma once

#include <memory>

#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

/// Throws InputError if the array is not a list of edges.
std::unique_ptr<GraphReader> make_numpy_reader(const Content& content, const GraphNeeds& needs);

}  // namespace understudy::engine
