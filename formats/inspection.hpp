// Previews how an input would be read as a graph and as a table, from the start of the file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/source.hpp"

namespace understudy::engine {

inline constexpr std::size_t kInspectedBytes = std::size_t{4} << 20;

struct Inspection {
  std::string text;     ///< Lines for a terminal.
  std::string refusal;  ///< Empty if it can be read as a graph or as a table.
};

/// Reads `bytes`, if given, instead of the source's path. `label` is a table's label column. Throws
/// InputError if the input is neither text nor a NumPy array.
Inspection inspect(Source source, std::optional<std::string_view> bytes, std::string_view label);

}  // namespace understudy::engine
