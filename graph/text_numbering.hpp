// Turns ids that are text into numbers in the same order, so that all later steps see only numbers.
// It is a sample sort, like the one of numbering.hpp.
#pragma once

#include "graph/collectives.hpp"
#include "graph/id_keys.hpp"
#include "graph/text_keys.hpp"

namespace understudy::engine {

struct TextNumbering {
  /// The texts of the whole graph, in order. Each has the id `IdTexts::kFirst` plus its place.
  Grouped<char> texts;
  /// The id of each of this worker's keys, ascending.
  Array<IdKeys::Entry> seen;
};

TextNumbering number_texts(const Team& team, const TextKeys& keys);

}  // namespace understudy::engine
