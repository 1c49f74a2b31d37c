// Compressed files, as their names ask for them.
#pragma once

#include <functional>
#include <string_view>

#include "formats/stage.hpp"

namespace understudy::engine {

/// libarchive's name for the compression that `path` ends in, such as "gzip" for ".gz"; else empty.
std::string_view compression_for(std::string_view path);

/// `path` without such an ending.
std::string_view without_compression_suffix(std::string_view path);

/// Gives `sink` the bytes of `write`, compressed unless `compression` is empty. The same bytes
/// always give the same file. Throws what those two throw, or FatalError.
void compress(std::string_view compression, const std::function<void(const ByteSink&)>& write,
              const ByteSink& sink);

}  // namespace understudy::engine
