// What the names in the header of an edge list say about its columns.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/content.hpp"

namespace understudy::engine {

/// Fields, from 0.
struct EdgeColumns {
  std::array<std::size_t, 2> ends{0, 1};
  std::size_t weight = 2;
};

struct NamedEnds {
  std::array<std::size_t, 2> fields{};
  /// Empty for names like "source" and "target". Names like "node1" and "node2" could be ids, if
  /// others start so too.
  std::string stem;
};

std::optional<NamedEnds> find_named_ends(std::span<const std::string> names);

/// Whether they are like "userId" and "movieId", and unlike "caller" and "callee".
bool name_two_kinds(std::string_view source, std::string_view target);

/// The columns that the user gives, or that the `header` names, or the first ones. Rows are `width`
/// wide. Throws InputError, naming the `line` of the header if there is one, if that is not clear.
EdgeColumns choose_columns(const Content& content, std::span<const std::string> header,
                           std::size_t width, bool weighted, std::optional<std::size_t> line);

}  // namespace understudy::engine
