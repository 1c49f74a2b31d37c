// Decompresses a file, or extracts the single data file of a zip or tar archive.
#pragma once

#include <string_view>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

/// "gzip", "bzip2", "xz", "zstd", "LZ4", "zip" or "tar", going by the start of a file; else empty.
/// Unlike libarchive's own test, it also knows a file that is cut off within its header.
std::string_view archive_kind(std::string_view start);

/// `kind` is one of those names. The source that is returned throws BadBytes, at the latest when it
/// reaches its end, if the archive is cut off or damaged, or has several data files.
ByteSource open_archive(std::string_view kind, ByteSource packed);

}  // namespace understudy::engine
