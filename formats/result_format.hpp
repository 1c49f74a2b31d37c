// The formats of a result: rows of an id and a value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace understudy::engine {

enum class ResultFormat : std::uint8_t { kTsv, kCsv, kJsonLines, kNumpy };

/// The format that an output's name asks for, in any case of letters; TSV if it asks for none.
ResultFormat result_format_for(const std::filesystem::path& output);

/// Encodes a result piecewise, so that the rows of several workers can be joined as bytes.
class ResultEncoder {
 public:
  ResultEncoder(ResultFormat format, std::string_view column);

  /// What stands before the rows.
  std::string header(std::uint64_t rows, bool whole_numbers) const;

  /// The room that `encode` needs.
  std::size_t max_row_bytes() const;

  /// Writes one row at `to` and returns its end.
  char* encode(char* to, std::int64_t id, double value) const;
  char* encode(char* to, std::int64_t id, std::int64_t value) const;

 private:
  template <class Value>
  char* encode_row(char* to, std::int64_t id, Value value) const;

  ResultFormat format_;
  std::string column_;
  std::string before_id_;
  std::string before_value_ = "\t";
  std::string after_value_ = "\n";
};

}  // namespace understudy::engine
