// Encodes result rows. Each row stands alone, so the rows of several workers can be concatenated.
// In a JSON array each row starts with a comma, and whoever joins them drops the first.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/byte_stream.hpp"
#include "formats/writers/column_encoder.hpp"
#include "formats/writers/result_format.hpp"
#include "understudy/detail/column.hpp"

namespace understudy::engine {

class ResultEncoder {
 public:
  /// The sink gets blocks of this size, which stay in the cache, and one last, shorter one.
  static constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;

  /// Throws InputError if the format cannot hold such rows.
  ResultEncoder(ResultFormat format, const ResultLayout& layout, ByteSink sink);

  /// The columns are those of the layout, and hold whole rows.
  void append(std::span<const Column> columns);
  void finish();

  /// How many cells of a CSV file got an apostrophe, so that they are not taken for formulas.
  std::uint64_t guarded_cells() const { return guarded_cells_; }

 private:
  void append_table(std::span<const Column> columns);
  void append_array(const Column& numbers);
  void put(std::string_view before, detail::CellType type, detail::Cell cell);
  void put(std::string_view bytes);
  char* room(std::size_t bytes);
  void put_block(std::string_view bytes);
  void pass_on_blocks();

  ResultFormat format_;
  std::size_t width_;
  ByteSink sink_;
  std::optional<ColumnEncoder> columnar_;
  /// What stands before each column. In an array: before a row's first number, and the others.
  std::vector<std::string> before_;
  std::string_view row_end_;
  std::vector<detail::Cell> cells_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::uint64_t guarded_cells_ = 0;
};

}  // namespace understudy::engine
