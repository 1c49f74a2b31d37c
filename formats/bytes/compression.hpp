// Compresses an output file according to the suffix of its name.
#pragma once

#include <functional>
#include <string_view>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

/// libarchive's name for the compression that `path` ends in, such as "gzip" for ".gz"; else empty.
std::string_view compression_for(std::string_view path);

std::string_view without_compression_suffix(std::string_view path);

/// Passes the output of `write` to `sink`, compressed unless `compression` is empty. The result is
/// deterministic. Throws FatalError, or whatever the callbacks throw.
void compress(std::string_view compression, const std::function<void(const ByteSink&)>& write,
              const ByteSink& sink);

}  // namespace understudy::engine
