// The fast path of the edge list reader, for the lines that nearly all big files consist of.
#pragma once

#include "formats/edge_list.hpp"

namespace understudy::engine {

/// Reads lines of the form "DIGITS delimiter DIGITS [delimiter MORE]" from `text`, and appends
/// their edges at `edges`. Returns the start of the first line that is in any way unusual, or too
/// near to `end`; such lines are left to the general reader.
const char* parse_plain_lines(const char* text, const char* end, Delimiter delimiter,
                              IdEdge*& edges);

/// Does the same for lines with a third field that is an unsigned number, which goes to `weights`.
const char* parse_plain_lines(const char* text, const char* end, Delimiter delimiter,
                              IdEdge*& edges, double*& weights);

}  // namespace understudy::engine
