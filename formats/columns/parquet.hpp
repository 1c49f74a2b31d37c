// Reads and writes Parquet through an `ArrowHelper`.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/bytes/byte_stream.hpp"
#include "formats/columns/column_source.hpp"

namespace understudy::engine {

class ObjectCache;

/// `files` is `path` itself, or the parts in that folder. Errors call it `name`. If they are URLs,
/// they are read through `objects`, which must outlive the result.
std::unique_ptr<ColumnSource> open_parquet(const std::string& name, const std::string& path,
                                           const std::vector<std::string>& files,
                                           const ObjectCache* objects);

/// Throws InputError, which says what to install, if no Parquet file can be written.
void check_parquet_writer(const std::string& name);

/// `write` produces typed columns, and `sink` gets them as a Parquet file.
void write_parquet(const std::function<void(const ByteSink&)>& write, const ByteSink& sink);

}  // namespace understudy::engine
