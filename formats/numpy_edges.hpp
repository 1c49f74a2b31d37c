// A graph as a NumPy array of edges: in rows, or in the columns of two long rows.
#pragma once

#include <memory>

#include "formats/graph_reader.hpp"

namespace understudy::engine {

/// Throws InputError if the array is no such list.
std::unique_ptr<GraphReader> make_numpy_reader(const Content& content, const GraphNeeds& needs);

}  // namespace understudy::engine
