// Validates UTF-8, and converts other encodings to it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

/// The end of the error message for an id, label or name that is not UTF-8.
inline constexpr const char* kNotUtf8 =
    "is not UTF-8; name the file's encoding with --encoding, such as CP1252";

/// The length in bytes of the first character of `text`, or 0 if it is not valid UTF-8.
std::size_t character_bytes(std::string_view text);

bool is_utf8(std::string_view text);

/// "UTF-16LE", "UTF-16BE", "UTF-32LE" or "UTF-32BE", if a file starts with its mark; else null.
const char* encoding_of_mark(std::string_view start);

/// Throws InputError unless iconv knows `encoding`. The source that is returned throws BadBytes.
ByteSource to_utf8(const std::string& encoding, ByteSource text);

}  // namespace understudy::engine
