#include "formats/bytes/numpy_array.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "formats/bytes/encodings.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/text/records.hpp"

namespace understudy::engine {
namespace {

using Type = NumpyArray::Type;

constexpr std::size_t kVersionAt = 6;

// Parses a Python literal such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2)}.
class HeaderReader {
 public:
  HeaderReader(const Content& content, std::string_view text) : content_(content), rest_(text) {
    expect("{");
    while (!take("}")) {
      const std::string key = take_string();
      expect(":");
      if (key == "descr") {
        read_types();
      } else if (key == "shape") {
        read_shape();
      } else {
        fortran_order = take("True");
        if (key != "fortran_order" || (!fortran_order && !take("False"))) fail();
      }
      take(",");
    }
    if (types.empty()) fail();
  }

  std::vector<Type> types;
  std::vector<std::string> names;
  std::vector<std::uint64_t> shape;
  std::size_t item_bytes = 0;
  bool fortran_order = false;

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail();
  }

  std::string take_string() {
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    std::string text;
    for (; !rest_.empty() && rest_.front() != quote; rest_.remove_prefix(1)) {
      if (rest_.front() == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      text += rest_.front();
    }
    expect({&quote, 1});
    return text;
  }

  void add_type(const std::string& code) {
    const std::size_t bytes = code.size() == 3 ? code[2] - '0' : 0;
    const char kind = bytes == 0 ? 'x' : code[1];
    const bool known =
        std::has_single_bit(bytes) && bytes <= 8 &&
        (kind == 'i' || kind == 'u' || code.ends_with("b1") || (kind == 'f' && bytes > 1));
    if (!known) {
      content_.refuse(
          fmt::format("the NumPy array holds values of type {}, and only integers and "
                      "floats are read; convert them with astype, or write a CSV file",
                      quoted_excerpt(code)));
    }
    types.push_back({kind == 'b' ? 'u' : kind, bytes, code[0] == '>', item_bytes});
    item_bytes += bytes;
  }

  void read_types() {
    if (!types.empty()) fail();
    if (!take("[")) return add_type(take_string());
    while (!take("]")) {
      expect("(");
      names.push_back(take_string());
      expect(",");
      add_type(take_string());
      expect(")");
      take(",");
    }
  }

  void read_shape() {
    expect("(");
    while (!take(")")) {
      const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, is_digit));
      const std::optional<std::uint64_t> size = parse_count(digits);
      if (!size) fail();
      shape.push_back(*size);
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2's.
      take(",");
    }
  }

  [[noreturn]] void fail() const {
    content_.refuse("the header of the NumPy array is damaged, or has nested fields, at " +
                    quoted_excerpt(rest_));
  }

  const Content& content_;
  std::string_view rest_;
};

// Removes everything before the data from `bytes`, and returns the header's Python literal.
std::string_view take_header(const Content& content, std::string_view& bytes) {
  constexpr std::size_t kLengthAt = 8;
  if (!is_numpy(bytes)) content.refuse("this is not a NumPy array, which starts with \\x93NUMPY");
  const std::size_t start =
      kLengthAt + (bytes.size() > kVersionAt && bytes[kVersionAt] == 1 ? 2 : 4);
  std::uint32_t length = 0;
  if (bytes.size() >= start) std::memcpy(&length, &bytes[kLengthAt], start - kLengthAt);
  if (bytes.size() < start + length) content.refuse("the NumPy array is cut off in its header");
  const std::string_view header = bytes.substr(start, length);
  content.fetch(header);
  bytes.remove_prefix(start + length);
  return header;
}

// NumPy's headers before version 3 are in this encoding.
std::string from_latin_1(std::string_view name) {
  const ByteSource text = to_utf8("ISO-8859-1", [&] { return std::exchange(name, {}); });
  return std::string(text());
}

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1f) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace

NumpyArray::NumpyArray(const Content& content) : data_(content.bytes()) {
  HeaderReader header(content, take_header(content, data_));
  types_ = std::move(header.types);
  names_ = std::move(header.names);
  if (content.bytes()[kVersionAt] < 3) std::ranges::transform(names_, names_.begin(), from_latin_1);
  shape_ = fmt::to_string(fmt::join(header.shape, " by "));
  if (header.shape.empty() || header.shape.size() > (names_.empty() ? 2 : 1)) {
    content.refuse(fmt::format("the NumPy array has {} dimensions; reshape it to rows and columns",
                               header.shape.size() + (names_.empty() ? 0 : 1)));
  }
  header.shape.resize(2, 1);
  rows_ = header.shape[0];
  columns_ = header.shape[1];
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(rows_, columns_, &bytes) ||
      __builtin_mul_overflow(bytes, header.item_bytes, &bytes) ||
      (content.is_whole() && bytes != data_.size())) {
    content.refuse(
        fmt::format("the NumPy array declares {} values, but has {} bytes of them, as if it "
                    "were {}",
                    shape_, data_.size(), bytes < data_.size() ? "joined to another" : "cut off"));
  }
  if (bytes == 0) content.refuse("the NumPy array is empty");
  row_stride_ = header.item_bytes * (header.fortran_order ? 1 : columns_);
  column_stride_ = names_.empty() ? header.item_bytes * (header.fortran_order ? rows_ : 1) : 0;
  item_bytes_ = header.item_bytes;
  if (!names_.empty()) columns_ = names_.size();
}

void NumpyArray::fit_to(const Content& content) {
  if (content.is_whole()) return;
  const std::size_t first_row_end = (columns_ - 1) * column_stride_ + item_bytes_;
  if (first_row_end > data_.size())
    content.refuse("the first row of this NumPy array is too far into the archive to be shown");
  const std::size_t at_hand = (data_.size() - first_row_end) / row_stride_ + 1;
  rows_ = std::min({rows_, at_hand, content.source().head_bytes / sizeof(double) / columns_ + 1});
  const std::size_t column_bytes = (rows_ - 1) * row_stride_ + item_bytes_;
  if (column_stride_ <= row_stride_)
    return content.fetch(data_.substr(0, (columns_ - 1) * column_stride_ + column_bytes));
  for (std::size_t column = 0; column < columns_; ++column)
    content.fetch(data_.substr(column * column_stride_, column_bytes));
}

std::string NumpyArray::describe() const {
  return "a NumPy array of " + shape_ + (names_.empty() ? "" : " records");
}

void NumpyArray::transpose() {
  std::swap(rows_, columns_);
  std::swap(row_stride_, column_stride_);
}

// A signed integer is sign-extended.
std::uint64_t NumpyArray::bits(std::size_t row, std::size_t column) const {
  const Type& type = type_of(column);
  const char* cell = &data_[row * row_stride_ + column * column_stride_ + type.offset];
  const std::size_t spare = 64 - 8 * type.bytes;
  std::uint64_t word = 0;
  if (type.bytes == sizeof word) {
    std::memcpy(&word, cell, sizeof word);
  } else {
    std::memcpy(&word, cell, type.bytes);
  }
  word = type.big_endian ? __builtin_bswap64(word) : word << spare;
  return type.kind == 'i' ? static_cast<std::int64_t>(word) >> spare : word >> spare;
}

double NumpyArray::number(std::size_t row, std::size_t column) const {
  const Type& type = type_of(column);
  const std::uint64_t word = bits(row, column);
  if (type.kind == 'i') return static_cast<double>(static_cast<std::int64_t>(word));
  if (type.kind == 'u') return static_cast<double>(word);
  if (type.bytes == sizeof(double)) return std::bit_cast<double>(word);
  return type.bytes == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                                     : from_half(word);
}

std::optional<std::int64_t> NumpyArray::whole(std::size_t row, std::size_t column) const {
  const Type& type = type_of(column);
  if (type.kind != 'f') {
    const auto value = static_cast<std::int64_t>(bits(row, column));
    return type.kind == 'u' && value < 0 ? std::nullopt : std::optional(value);
  }
  // From this magnitude up, two ids may have been rounded to one float.
  const double exact_below = type.bytes == 8 ? 0x1p53 : (type.bytes == 4 ? 0x1p24 : 0x1p11);
  const double value = number(row, column);
  if (value != std::trunc(value) || std::abs(value) >= exact_below) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::string NumpyArray::text(std::size_t row, std::size_t column) const {
  if (const std::optional<std::int64_t> value = whole(row, column)) return std::to_string(*value);
  if (type_of(column).kind == 'u') return std::to_string(bits(row, column));
  return fmt::to_string(number(row, column));
}

}  // namespace understudy::engine
