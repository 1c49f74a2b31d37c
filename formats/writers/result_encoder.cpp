#include "formats/writers/result_encoder.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "formats/writers/escapes.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using detail::Cell;
using detail::CellType;
using enum ResultFormat;

constexpr std::size_t kMaxNumberBytes = 24;  // -2.2250738585072014e-308
constexpr double kLeastWithExponent = 1e15;
constexpr std::size_t kCellsAtOnce = 1024;

bool is_json(ResultFormat format) { return format == kJson || format == kJsonLines; }

char* copy(char* to, std::string_view text) {
  for (const char letter : text) *to++ = letter;
  return to;
}

template <class Real>
char* put_real(char* to, Real number, ResultFormat format) {
  // A count of 100000 should not read 1e+05, though that is shorter.
  if (std::abs(number) < kLeastWithExponent && number == std::trunc(number)) {
    return std::to_chars(to, to + kMaxNumberBytes, number, std::chars_format::fixed).ptr;
  }
  if (std::isfinite(number)) return std::to_chars(to, to + kMaxNumberBytes, number).ptr;
  const std::string_view quote = is_json(format) ? "\"" : "";
  const std::string_view infinity = number < 0 ? "-inf" : "inf";
  return copy(copy(copy(to, quote), std::isnan(number) ? "nan" : infinity), quote);
}

char* put_digits(char* to, CellType type, std::uint64_t word, ResultFormat format) {
  if (type == CellType::kInteger) {
    return std::to_chars(to, to + kMaxNumberBytes, static_cast<std::int64_t>(word)).ptr;
  }
  if (type == CellType::kUnsigned) return std::to_chars(to, to + kMaxNumberBytes, word).ptr;
  if (type == CellType::kDouble) return put_real(to, std::bit_cast<double>(word), format);
  return put_real(to, std::bit_cast<float>(static_cast<std::uint32_t>(word)), format);
}

char* put_binary(char* to, CellType type, std::uint64_t word) {
  std::memcpy(to, &word, sizeof word);
  return to + (type == CellType::kFloat ? sizeof(float) : sizeof word);
}

std::string escaped(std::string_view text, ResultFormat format) {
  if (is_json(format)) return string_literal(text);
  return format == kCsv ? csv_cell(text) : tsv_cell(text);
}

std::vector<std::string> separators(ResultFormat format, const ResultLayout& layout) {
  std::vector<std::string> before(layout.width != 0 ? 2 : layout.columns.size());
  if (format == kNumpy) return before;
  std::fill(before.begin() + 1, before.end(), format == kTsv ? "\t" : ",");
  if (!is_json(format)) return before;
  if (format == kJson) before[0] = ",\n";
  before[0].push_back(layout.width != 0 ? '[' : '{');
  for (std::size_t i = 0; i < before.size() && layout.width == 0; ++i) {
    before[i] += string_literal(layout.columns[i]) + ':';
  }
  return before;
}

}  // namespace

ResultEncoder::ResultEncoder(ResultFormat format, const ResultLayout& layout, ByteSink sink)
    : format_(format),
      width_(layout.width),
      sink_(std::move(sink)),
      before_(separators(format, layout)),
      row_end_(format == kNumpy ? "" : "\n"),
      cells_(std::max(kCellsAtOnce, layout.columns.size())) {
  if (is_columnar(format)) columnar_.emplace(layout);
  if (format == kJsonLines) row_end_ = width_ != 0 ? "]\n" : "}\n";
  if (format == kJson) row_end_ = width_ != 0 ? "]" : "}";
  const std::size_t text = layout.types.find(static_cast<char>(CellType::kText));
  if (format == kNumpy && text != std::string::npos) {
    throw InputError("the column '" + layout.columns[text] +
                     "' is text, which a .npy file cannot hold; name a .csv, .jsonl or .tsv file");
  }
}

void ResultEncoder::append(std::span<const Column> columns) {
  if (columnar_) {
    columnar_->append(columns, [this](std::string_view bytes) { put_block(bytes); });
  } else if (width_ != 0) {
    append_array(columns.front());
  } else {
    append_table(columns);
  }
}

void ResultEncoder::finish() {
  if (columnar_) columnar_->flush([this](std::string_view bytes) { put_block(bytes); });
  if (used_ != 0) sink_({buffer_.data(), std::exchange(used_, 0)});
}

inline char* ResultEncoder::room(std::size_t bytes) {
  if (buffer_.size() - used_ < bytes) buffer_.resize(2 * (used_ + bytes));
  return buffer_.data() + used_;
}

inline void ResultEncoder::put(std::string_view bytes) {
  used_ = copy(room(bytes.size()), bytes) - buffer_.data();
}

inline void ResultEncoder::put(std::string_view before, CellType type, Cell cell) {
  char* to = copy(room(before.size() + kMaxNumberBytes), before);
  if (cell.is_empty && format_ != kNumpy) {
    used_ = copy(to, is_json(format_) ? "null" : "") - buffer_.data();
    return;
  }
  if (type == CellType::kText) {
    used_ += before.size();
    guarded_cells_ += format_ == kCsv && looks_like_formula({cell.text, cell.word}) ? 1 : 0;
    put(escaped({cell.text, cell.word}, format_));
    return;
  }
  to = format_ == kNumpy ? put_binary(to, type, cell.word)
                         : put_digits(to, type, cell.word, format_);
  used_ = to - buffer_.data();
}

void ResultEncoder::append_table(std::span<const Column> columns) {
  const std::size_t stride = cells_.size() / columns.size();
  for (std::size_t first = 0; first < columns.front().size(); first += stride) {
    const std::size_t rows = std::min(stride, columns.front().size() - first);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].read(first, rows, &cells_[i * stride]);
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        put(before_[i], columns[i].type(), cells_[i * stride + row]);
      }
      put(row_end_);
      if (used_ >= kBlockBytes) pass_on_blocks();
    }
  }
}

void ResultEncoder::append_array(const Column& numbers) {
  std::size_t place = 0;
  for (std::size_t first = 0; first < numbers.size(); first += cells_.size()) {
    const std::size_t count = std::min(cells_.size(), numbers.size() - first);
    numbers.read(first, count, cells_.data());
    for (const Cell cell : std::span(cells_).first(count)) {
      put(before_[place == 0 ? 0 : 1], numbers.type(), cell);
      if (++place != width_) continue;
      put(row_end_);
      place = 0;
    }
    if (used_ >= kBlockBytes) pass_on_blocks();
  }
}

void ResultEncoder::put_block(std::string_view bytes) {
  used_ += bytes.copy(room(bytes.size()), bytes.size());
  pass_on_blocks();
}

void ResultEncoder::pass_on_blocks() {
  std::string_view rest(buffer_.data(), std::exchange(used_, 0));
  for (; rest.size() >= kBlockBytes; rest.remove_prefix(kBlockBytes)) {
    sink_(rest.substr(0, kBlockBytes));
  }
  std::memmove(buffer_.data(), rest.data(), rest.size());
  used_ = rest.size();
}

}  // namespace understudy::engine
