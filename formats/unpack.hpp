// From the bytes of one file to plain ones: UTF-8 text, or a NumPy array.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "formats/stage.hpp"

namespace understudy::engine {

/// Whether the bytes are an archive, or start with the mark of a wide encoding.
bool is_packed(std::string_view bytes);

/// Throws BadBytes if plain bytes that start so are neither text nor a NumPy array.
void check_plain(std::string_view bytes);

/// Gives the plain bytes to `sink`, without a byte order mark, and adds the names of what it undoes
/// to `packings`. With no `encoding`, only a byte order mark gives one. Throws BadBytes.
void unpack(std::string_view bytes, std::string encoding, std::set<std::string>& packings,
            const ByteSink& sink);

}  // namespace understudy::engine
