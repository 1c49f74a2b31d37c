// Recognises unsupported formats. Several would parse as an edge list and give a wrong graph.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace understudy::engine {

/// How many bytes at the start of a file are used to identify it.
inline constexpr std::size_t kSignatureBytes = 4096;

bool is_numpy(std::string_view start);
bool is_parquet(std::string_view start);

/// An error message with advice, if the file starts like a known but unsupported binary format.
std::optional<std::string> foreign_signature(std::string_view start);

/// The same for any other binary data.
std::optional<std::string> binary_data(std::string_view start);

/// The same for text in a language such as GraphML or JSON.
std::optional<std::string> foreign_language(std::string_view text);

}  // namespace understudy::engine
