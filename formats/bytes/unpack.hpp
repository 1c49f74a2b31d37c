// Decompresses and transcodes one file into plain bytes: UTF-8 text or a NumPy array.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

/// Whether the bytes are an archive, or start with a UTF-16 or UTF-32 byte order mark.
bool is_packed(std::string_view bytes);

/// Throws BadBytes if the start of unpacked `bytes` is neither text nor a NumPy array.
void check_plain(std::string_view bytes);

/// Passes the plain bytes to `sink`, without a byte order mark, and adds each unpacked layer's name
/// to `packings`. If `encoding` is empty, only a byte order mark can set it. Throws BadBytes.
/// `prepare` gets each piece of `bytes` before that is read.
void unpack(std::string_view bytes, std::string encoding, std::set<std::string>& packings,
            const ByteSink& prepare, const ByteSink& sink);

}  // namespace understudy::engine
