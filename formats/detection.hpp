// Which format some content is in.
#pragma once

#include <cstdint>

#include "formats/content.hpp"

namespace understudy::engine {

enum class Purpose : std::uint8_t { kGraph, kTable };

/// The one that the user gave, or else the one that the content shows. The name counts only where
/// that leaves a doubt. Throws InputError for a format that is never read, or not for the purpose.
Format find_format(const Content& content, Purpose purpose);

}  // namespace understudy::engine
