// Turns ids that are text into numbers in the same order, so that all later steps see only numbers.
// It is a sample sort, like the one of numbering.hpp.
#pragma once

#include "graph/load/collectives.hpp"
#include "graph/load/id_keys.hpp"
#include "graph/load/text_keys.hpp"

namespace understudy::engine {

struct TextNumbering {
  /// The texts of the whole graph, in order. Each has the id `IdTexts::kFirst` plus its place.
  Grouped<char> texts;
  /// The id of each of this worker's keys, ascending.
  Array<IdKeys::Entry> seen;
};

TextNumbering number_texts(const LoadGroup& group, const TextKeys& keys);

}  // namespace understudy::engine
