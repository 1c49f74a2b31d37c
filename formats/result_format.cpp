#include "formats/result_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>

namespace understudy::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "the NumPy header says little-endian");

constexpr std::size_t kMaxNumberBytes = 24;  // -2.2250738585072014e-308

// A string literal that JSON and Python read alike.
std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') result += '\\';
    result += code < 0x20 ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return result + '"';
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string result = "\"";
  for (const char letter : text) result.append(letter == '"' ? 2 : 1, letter);
  return result + '"';
}

// An array of records, since an array of doubles could not hold every id.
std::string numpy_header(const std::string& column, std::uint64_t rows, bool whole_numbers) {
  std::string fields = fmt::format(
      "{{'descr': [('id', '<i8'), ({}, '<{}8')], 'fortran_order': False, 'shape': ({},), }}",
      literal(column), whole_numbers ? 'i' : 'f', rows);
  // Version 1 is read everywhere, but holds neither UTF-8 nor more than 64 KiB.
  const bool plain = fields.size() < 60'000 &&
                     std::ranges::all_of(fields, [](unsigned char code) { return code < 0x80; });
  std::string header = {'\x93', 'N', 'U', 'M', 'P', 'Y', plain ? '\1' : '\3', '\0'};
  const std::size_t length_bytes = plain ? 2 : 4;
  fields.append(63 - (header.size() + length_bytes + fields.size()) % 64, ' ') += '\n';
  const std::size_t length = fields.size();
  return header.append(reinterpret_cast<const char*>(&length), length_bytes) + fields;
}

char* put(char* to, std::string_view text) {
  for (const char letter : text) *to++ = letter;
  return to;
}

char* put_number(char* to, std::int64_t number, ResultFormat /*format*/) {
  return std::to_chars(to, to + kMaxNumberBytes, number).ptr;
}

char* put_number(char* to, double number, ResultFormat format) {
  if (std::isfinite(number)) return std::to_chars(to, to + kMaxNumberBytes, number).ptr;
  const std::string_view quote = format == ResultFormat::kJsonLines ? "\"" : "";
  const std::string_view infinity = number < 0 ? "-inf" : "inf";
  return put(put(put(to, quote), std::isnan(number) ? "nan" : infinity), quote);
}

}  // namespace

ResultFormat result_format_for(const std::filesystem::path& output) {
  std::string extension = output.extension();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (extension == ".csv") return ResultFormat::kCsv;
  if (extension == ".jsonl") return ResultFormat::kJsonLines;
  return extension == ".npy" ? ResultFormat::kNumpy : ResultFormat::kTsv;
}

ResultEncoder::ResultEncoder(ResultFormat format, std::string_view column)
    : format_(format), column_(column.empty() || column == "id" ? "value" : column) {
  if (format == ResultFormat::kCsv) before_value_ = ",";
  if (format == ResultFormat::kJsonLines) {
    before_id_ = "{\"id\":";
    before_value_ = "," + literal(column_) + ":";
    after_value_ = "}\n";
  }
}

std::string ResultEncoder::header(std::uint64_t rows, bool whole_numbers) const {
  if (format_ == ResultFormat::kCsv) return "id," + csv_field(column_) + "\n";
  return format_ == ResultFormat::kNumpy ? numpy_header(column_, rows, whole_numbers) : "";
}

std::size_t ResultEncoder::max_row_bytes() const {
  return before_id_.size() + before_value_.size() + after_value_.size() + 2 * kMaxNumberBytes;
}

template <class Value>
char* ResultEncoder::encode_row(char* to, std::int64_t id, Value value) const {
  if (format_ == ResultFormat::kNumpy) {
    std::memcpy(to, &id, sizeof id);
    std::memcpy(to + sizeof id, &value, sizeof value);
    return to + sizeof id + sizeof value;
  }
  to = put_number(put(to, before_id_), id, format_);
  to = put_number(put(to, before_value_), value, format_);
  return put(to, after_value_);
}

char* ResultEncoder::encode(char* to, std::int64_t id, double value) const {
  return encode_row(to, id, value);
}

char* ResultEncoder::encode(char* to, std::int64_t id, std::int64_t value) const {
  return encode_row(to, id, value);
}

}  // namespace understudy::engine
