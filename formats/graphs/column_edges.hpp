// Reads a graph from typed columns, with one edge in each row.
#pragma once

#include <memory>

#include "formats/graphs/edge_column_names.hpp"
#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

/// Throws InputError if the choice is ambiguous.
EdgeColumns choose_typed_columns(const Content& content, bool weighted);

std::unique_ptr<GraphReader> make_column_reader(const Content& content, const GraphNeeds& needs);

}  // namespace understudy::engine
