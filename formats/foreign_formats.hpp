// Files that hold a graph in another form than a plain edge list. Several would parse as one, and
// give a wrong graph.
#pragma once

#include <string>
#include <string_view>

namespace understudy::engine {

/// Throws InputError, naming the format, if `text` is compressed, binary or UTF-16.
void refuse_binary_formats(const std::string& path, std::string_view text);

/// Throws InputError, naming the format, if `text` is compressed, binary, or in a known format
/// that is not an edge list.
void refuse_foreign_formats(const std::string& path, std::string_view text);

/// Throws InputError if the first lines of `text` are lists of neighbours, of many lengths.
void refuse_adjacency_lists(const std::string& path, std::string_view text);

}  // namespace understudy::engine
