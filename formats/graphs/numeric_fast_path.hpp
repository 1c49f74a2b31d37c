// The fast paths of the graph readers, for the lines that nearly all big files consist of. A line
// that is in any way unusual, or too near to the end, is left to the general reader.
#pragma once

#include <array>
#include <string_view>

#include "formats/graphs/graph_reader.hpp"

namespace understudy::engine {

/// "ID delimiter ID [delimiter WEIGHT] [delimiter MORE]", where a weight starts with a digit.
struct PlainForm {
  char delimiter = kWhitespace;
  bool weighted = false;
  bool more_fields = false;
};

/// Appends the edges of such lines, with ids that are plain digits. Returns where it stopped.
const char* parse_plain_lines(const char* text, const char* end, PlainForm form, EdgeBatch& batch);

struct PlainWords {
  std::array<std::string_view, 2> ids;
  double weight = 0;
};

/// Reads one such line, with ids that are plain ASCII. Returns the start of the next, or null.
const char* parse_plain_words(const char* text, const char* end, PlainForm form, PlainWords& words);

}  // namespace understudy::engine
