// Picks the source, target and weight columns of an edge list from the names in its header.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/content.hpp"

namespace understudy::engine {

/// Zero-based field numbers.
struct EdgeColumns {
  std::array<std::size_t, 2> ends{0, 1};
  std::size_t weight = 2;
  std::vector<std::size_t> further;
};

struct NamedEnds {
  std::array<std::size_t, 2> fields{};
  /// Empty for names like "source" and "target". For "node1" and "node2" it is "node": those could
  /// be ids rather than names, if other rows start with the same stem.
  std::string stem;
};

std::optional<NamedEnds> find_named_ends(std::span<const std::string> names);

/// Whether they are like "userId" and "movieId", and unlike "caller" and "callee".
bool name_two_kinds(std::string_view source, std::string_view target);

/// Uses --columns, or else the names in `header`, or else the first columns. Rows have `width`
/// fields. Throws InputError, at the header's `line` if there is one, if the choice is ambiguous.
EdgeColumns choose_columns(const Content& content, std::span<const std::string> header,
                           std::size_t width, bool weighted, std::optional<std::size_t> line);

}  // namespace understudy::engine
