// Detects the format of an input file.
#pragma once

#include <cstdint>

#include "formats/bytes/content.hpp"

namespace understudy::engine {

enum class Purpose : std::uint8_t { kGraph, kTable };

/// Returns --format, or else detects it from the content, using the file name only to break a tie.
/// Throws InputError if the format is unsupported or does not suit `purpose`.
Format find_format(const Content& content, Purpose purpose);

}  // namespace understudy::engine
