// What a worker must know about the other workers' shares of a text table. Each share is counted
// once, and the counts are passed on in small files. No worker depends on another: it counts any
// share itself whose file is missing.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formats/tables/table_rows.hpp"

namespace understudy::engine {

struct RowCounts {
  void add(const RowCounts& later);

  std::size_t rows = 0;
  IndexRange indices;
  std::vector<std::uint64_t> bad;  ///< Offsets. Only the first, unless bad rows are skipped.
  bool ends_within_record = false;
};

/// The counts in the file `path`. If there is none, this stores what `count` returns, and callers
/// with the same path wait for that. An empty path stores nothing.
RowCounts count_once(const std::string& path, const std::function<RowCounts()>& count);

}  // namespace understudy::engine
