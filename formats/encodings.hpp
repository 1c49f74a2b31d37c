// Text in other encodings, as UTF-8.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "formats/stage.hpp"

namespace understudy::engine {

/// The bytes of the UTF-8 character with which `text` begins, or 0 if it begins with none.
std::size_t character_bytes(std::string_view text);

bool is_utf8(std::string_view text);

/// The five bytes that Windows-1252 leaves out become control characters, as in a web browser.
std::string from_windows_1252(std::string_view text);

/// "UTF-16LE", "UTF-16BE", "UTF-32LE" or "UTF-32BE", going by the start of a file; else null.
const char* wide_encoding_of(std::string_view start);

/// `encoding` is a name that iconv knows. Throws InputError if it is not.
std::unique_ptr<Stage> make_transcoder(const std::string& encoding, ByteSink sink);

}  // namespace understudy::engine
