// How an input will be read, going by its start alone.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/source.hpp"

namespace understudy::engine {

/// So many bytes of the content are looked at.
inline constexpr std::size_t kInspectedBytes = std::size_t{4} << 20;

struct Inspection {
  std::string text;     ///< Lines for a terminal.
  std::string refusal;  ///< Empty if it can be read as a graph or as a table.
};

/// `bytes` stand in for those of the source's path, and `label` is a table's. Throws InputError if
/// there is neither text nor an array to be had.
Inspection inspect(Source source, std::optional<std::string_view> bytes, std::string_view label);

}  // namespace understudy::engine
