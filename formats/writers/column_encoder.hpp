// Encodes result rows as blocks of typed columns. The blocks of several workers can be
// concatenated.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/bytes/byte_stream.hpp"
#include "formats/writers/result_format.hpp"
#include "understudy/detail/column.hpp"

namespace understudy::engine {

class ColumnEncoder {
 public:
  explicit ColumnEncoder(const ResultLayout& layout);

  /// The columns are those of the layout, and hold whole rows. `sink` gets each block that is full.
  void append(std::span<const Column> columns, const ByteSink& sink);
  void flush(const ByteSink& sink);

 private:
  struct Buffers {
    void add(detail::CellType type, const detail::Cell& cell);

    std::string nulls;
    std::string offsets;
    std::string values;
  };

  std::size_t width_;
  std::vector<Buffers> buffers_;
  std::vector<detail::Cell> cells_;
  std::size_t rows_ = 0;
};

}  // namespace understudy::engine
