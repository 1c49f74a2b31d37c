// Reads METIS files: a line "vertices edges [format [vertex weights]]", then a line of neighbours
// for each vertex, so that every edge appears twice. An empty line is a vertex too.
#pragma once

#include <memory>

#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

/// Throws InputError if the content is valid both as a METIS file and as an edge list.
bool is_metis(const Content& content);

/// Throws InputError if the header is bad.
std::unique_ptr<GraphReader> make_metis_reader(const Content& content, const GraphNeeds& needs);

}  // namespace understudy::engine
