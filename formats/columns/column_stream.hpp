// Typed columns: the form in which data frames and Parquet files reach the engine, and in which
// results leave for them. docs/architecture.md describes the bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

inline constexpr std::string_view kColumnsMagic = "\x89UCOLS\x01\x02";

/// It includes the values of `detail::CellType`.
enum class ColumnType : char {
  kInt32 = '4',
  kInteger = 'i',
  kUnsigned = 'u',
  kDouble = 'd',
  kFloat = 'f',
  kText = 't',
  kTime = 'T',    ///< Seconds since 1970, as a double. It is neither an id nor a feature.
  kSparse = 's',  ///< Each row is a run of `SparseEntry`.
  kOther = 'x',   ///< It has no data, and cannot be used.
};

struct SparseEntry {
  std::int64_t index;
  double value;
};

struct ColumnField {
  bool is_integer() const {
    return type == ColumnType::kInt32 || type == ColumnType::kInteger ||
           type == ColumnType::kUnsigned;
  }
  bool is_number() const {
    return is_integer() || type == ColumnType::kDouble || type == ColumnType::kFloat;
  }

  std::string name;
  std::string type_name;  ///< As its source calls it, for messages.
  ColumnType type = ColumnType::kOther;
  std::uint64_t width = 0;  ///< If not 0, each row is a vector of so many numbers.
};

struct ColumnSchema {
  /// Empty if no field has a name.
  std::vector<std::string> names() const;
  /// Such as "column 'weight'".
  std::string column_words(std::size_t field) const;

  std::uint64_t rows = 0;
  std::uint64_t vertices = 0;  ///< If not 0, the rows are edges among the vertices 1 to this.
  std::vector<ColumnField> fields;
  std::vector<std::string> element_names;  ///< Of a result that is one column of vectors.
};

/// One field's values in one block. A vector's elements are numbered across its rows.
struct ColumnValues {
  bool is_null(std::size_t row) const { return !nulls.empty() && nulls[row] != 0; }

  double number(std::size_t at) const {
    switch (type) {
      case ColumnType::kInt32: return get<std::int32_t>(values, at);
      case ColumnType::kInteger: return static_cast<double>(get<std::int64_t>(values, at));
      case ColumnType::kUnsigned: return static_cast<double>(get<std::uint64_t>(values, at));
      case ColumnType::kFloat: return get<float>(values, at);
      default: return get<double>(values, at);
    }
  }

  /// The number, if it is an integer that fits an int64 and cannot have been rounded.
  std::optional<std::int64_t> whole(std::size_t at) const {
    if (type == ColumnType::kInt32) return get<std::int32_t>(values, at);
    if (type == ColumnType::kInteger) return get<std::int64_t>(values, at);
    return whole_of_other_type(at);
  }

  /// The bytes of a text, or of a run of sparse entries.
  std::string_view bytes(std::size_t row) const {
    const auto begin = get<std::uint64_t>(offsets, row);
    return values.substr(begin, get<std::uint64_t>(offsets, row + 1) - begin);
  }

  /// A text or a number, as it would be written.
  std::string text(std::size_t at) const;

  template <class T>
  static T get(std::string_view buffer, std::size_t at) {
    T value;
    std::memcpy(&value, buffer.data() + at * sizeof value, sizeof value);
    return value;
  }

  ColumnType type = ColumnType::kOther;
  std::string_view nulls;  ///< A byte for each row, or none.
  std::string_view offsets;
  std::string_view values;

 private:
  std::optional<std::int64_t> whole_of_other_type(std::size_t at) const;
};

struct ColumnBlock {
  std::size_t end() const { return first_row + rows; }

  std::size_t first_row = 0;
  std::size_t rows = 0;
  std::vector<ColumnValues> columns;  ///< By field. Those that were not asked for may be empty.
};

// These take their part off the front of `bytes`, or throw BadBytes.
std::uint64_t take_stream_word(std::string_view& bytes);
ColumnSchema take_column_schema(std::string_view& bytes);
/// The block holds only these `fields`, in this order. It refers to `bytes`.
ColumnBlock take_column_block(std::string_view& bytes, const ColumnSchema& schema,
                              std::span<const std::size_t> fields);

void put_stream_word(std::string& bytes, std::uint64_t word);
/// Appends the buffer's length, the buffer, and zeros up to a multiple of 8 bytes.
void put_stream_buffer(std::string& bytes, std::string_view buffer);
std::string encode(const ColumnSchema& schema);

}  // namespace understudy::engine
