// Files in formats that are not read. Several would parse as an edge list, and give a wrong graph.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace understudy::engine {

/// So much of the start of a file tells what kind of bytes it holds.
inline constexpr std::size_t kSignatureBytes = 4096;

bool is_numpy(std::string_view start);

/// If the start of a file is that of a binary format that is not read: which, and what to do.
std::optional<std::string> foreign_signature(std::string_view start);

/// The same for any other bytes that are no text.
std::optional<std::string> binary_data(std::string_view start);

/// The same for text in a language such as GraphML or JSON.
std::optional<std::string> foreign_language(std::string_view text);

}  // namespace understudy::engine
