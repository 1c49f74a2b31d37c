// A table of typed columns, of which a reader loads only the rows and fields that it needs.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/columns/column_stream.hpp"

namespace understudy::engine {

class ColumnSource {
 public:
  ColumnSource() = default;
  ColumnSource(const ColumnSource&) = delete;
  ColumnSource& operator=(const ColumnSource&) = delete;
  virtual ~ColumnSource() = default;

  virtual const ColumnSchema& schema() const = 0;
  /// Such as "Parquet".
  virtual const char* kind() const = 0;
  /// The first row of each of its files.
  virtual std::vector<std::size_t> file_starts() const { return {0}; }

  /// Where a `load` that starts at `begin` should end, so that its memory is bounded.
  virtual std::size_t window_end(std::size_t /*begin*/) const { return schema().rows; }
  /// Blocks that cover the rows from `begin` to `end`, in order. They hold at least the distinct
  /// `fields`, and are valid until the next call. Throws InputError.
  virtual std::span<const ColumnBlock> load(std::span<const std::size_t> fields, std::size_t begin,
                                            std::size_t end) = 0;
};

/// Reads typed columns in place. Throws BadBytes.
std::unique_ptr<ColumnSource> open_column_stream(std::string_view bytes);

/// Calls `visit(block, place in the block)` for the rows from `begin` to `end`.
template <class Visit>
void for_each_row(std::span<const ColumnBlock> blocks, std::size_t begin, std::size_t end,
                  const Visit& visit) {
  auto block = std::ranges::upper_bound(blocks, begin, {}, &ColumnBlock::end);
  for (; begin < end; begin = (block++)->end()) {
    const std::size_t last = std::min(end, block->end()) - block->first_row;
    for (std::size_t at = begin - block->first_row; at < last; ++at) visit(*block, at);
  }
}

/// The same, and loads the rows one window at a time.
template <class Visit>
void for_each_row(ColumnSource& source, std::span<const std::size_t> fields, std::size_t begin,
                  std::size_t end, const Visit& visit) {
  while (begin < end) {
    const std::size_t next = std::min(end, source.window_end(begin));
    for_each_row(source.load(fields, begin, next), begin, next, visit);
    begin = next;
  }
}

}  // namespace understudy::engine
