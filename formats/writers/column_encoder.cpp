#include "formats/writers/column_encoder.hpp"

#include <algorithm>
#include <utility>

#include "formats/columns/column_stream.hpp"

namespace understudy::engine {

ColumnEncoder::ColumnEncoder(const ResultLayout& layout)
    : width_(layout.width), buffers_(layout.width != 0 ? 1 : layout.columns.size()) {}

void ColumnEncoder::Buffers::add(detail::CellType type, const detail::Cell& cell) {
  nulls += static_cast<char>(cell.is_empty);
  if (type != detail::CellType::kText) {
    values.append(reinterpret_cast<const char*>(&cell.word),
                  type == detail::CellType::kFloat ? sizeof(float) : sizeof cell.word);
    return;
  }
  if (offsets.empty()) put_stream_word(offsets, 0);
  if (!cell.is_empty) values.append(cell.text, cell.word);
  put_stream_word(offsets, values.size());
}

void ColumnEncoder::append(std::span<const Column> columns, const ByteSink& sink) {
  constexpr std::size_t kCellsPerRead = 1024;
  constexpr std::size_t kFullBytes = std::size_t{2} << 20U;
  const std::size_t stride = std::max<std::size_t>(width_, 1);
  const std::size_t step = std::max<std::size_t>(kCellsPerRead / stride, 1) * stride;
  for (std::size_t first = 0; first < columns.front().size(); first += step) {
    cells_.resize(std::min(step, columns.front().size() - first));
    std::size_t bytes = 0;
    for (std::size_t at = 0; at < buffers_.size(); ++at) {
      columns[at].read(first, cells_.size(), cells_.data());
      for (const detail::Cell& cell : cells_) buffers_[at].add(columns[at].type(), cell);
      bytes += buffers_[at].values.size() + buffers_[at].offsets.size();
    }
    rows_ += cells_.size() / stride;
    if (bytes >= kFullBytes) flush(sink);
  }
}

void ColumnEncoder::flush(const ByteSink& sink) {
  if (rows_ == 0) return;
  std::string block;
  put_stream_word(block, std::exchange(rows_, 0));
  for (Buffers& column : buffers_) {
    // An empty element of an array keeps the value that stands for it in a binary file.
    if (width_ != 0 || column.nulls.find('\1') == std::string::npos) column.nulls.clear();
    for (std::string* buffer : {&column.nulls, &column.offsets, &column.values}) {
      put_stream_buffer(block, *buffer);
      buffer->clear();
    }
  }
  sink(block);
}

}  // namespace understudy::engine
