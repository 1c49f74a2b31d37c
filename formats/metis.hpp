// METIS: a line "vertices edges [format [vertex weights]]", and then for each vertex a line with
// its neighbours, so that every edge shows twice. An empty line is a vertex too.
#pragma once

#include <memory>

#include "formats/graph_reader.hpp"

namespace understudy::engine {

/// Throws InputError if the content is a sound METIS file and a sound edge list alike.
bool is_metis(const Content& content);

/// Throws InputError if the header is bad.
std::unique_ptr<GraphReader> make_metis_reader(const Content& content, const GraphNeeds& needs);

}  // namespace understudy::engine
