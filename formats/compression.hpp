// gzip, zstd and LZ4, each with any number of members or frames one after the other.
#pragma once

#include <memory>
#include <string_view>

#include "formats/stage.hpp"

namespace understudy::engine {

/// "gzip", "zstd" or "LZ4", going by the start of a file; else null.
const char* compression_of(std::string_view start);

/// `compression` is one of those names.
std::unique_ptr<Stage> make_decompressor(std::string_view compression, ByteSink sink);

/// `path` without an ending such as ".gz".
std::string_view without_compression_suffix(std::string_view path);

}  // namespace understudy::engine
