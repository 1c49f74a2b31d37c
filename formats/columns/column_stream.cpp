#include "formats/columns/column_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/bytes/byte_stream.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

void require_sound_stream(bool sound) {
  if (!sound) throw BadBytes("these typed columns are damaged or cut off");
}

std::size_t padding_after(std::size_t bytes) { return -bytes % kWordBytes; }

std::string_view take_stream_buffer(std::string_view& bytes) {
  const std::uint64_t size = take_stream_word(bytes);
  require_sound_stream(size <= bytes.size() && size + padding_after(size) <= bytes.size());
  const std::string_view buffer = bytes.substr(0, size);
  bytes.remove_prefix(size + padding_after(size));
  return buffer;
}

ColumnField take_column_field(std::string_view& bytes) {
  ColumnField field;
  field.name = take_stream_buffer(bytes);
  field.type_name = take_stream_buffer(bytes);
  const std::string_view type = take_stream_buffer(bytes);
  require_sound_stream(type.size() == 1 && type.find_first_of("4iudftTsx") == 0);
  field.type = static_cast<ColumnType>(type[0]);
  field.width = take_stream_word(bytes);
  require_sound_stream(field.width <= UINT32_MAX &&
                       (field.type == ColumnType::kSparse ? field.width != 0
                                                          : field.width == 0 || field.is_number()));
  return field;
}

void check_offsets(const ColumnValues& column, std::size_t rows, std::size_t unit) {
  require_sound_stream(column.offsets.size() / kWordBytes == rows + 1);
  std::uint64_t last = 0;
  bool sound = true;
  for (std::size_t row = 0; row <= rows; ++row) {
    const auto offset = ColumnValues::get<std::uint64_t>(column.offsets, row);
    sound = sound && offset >= last && (offset & (unit - 1)) == 0;
    last = offset;
  }
  require_sound_stream(sound && last <= column.values.size());
}

ColumnValues take_column_values(std::string_view& bytes, const ColumnField& field,
                                std::size_t rows) {
  ColumnValues column{field.type};
  for (std::string_view* buffer : {&column.nulls, &column.offsets, &column.values})
    *buffer = take_stream_buffer(bytes);
  require_sound_stream(column.nulls.empty() || column.nulls.size() == rows);
  if (field.is_number() || field.type == ColumnType::kTime) {
    const bool narrow = field.type == ColumnType::kInt32 || field.type == ColumnType::kFloat;
    const std::size_t row_bytes = (narrow ? 4 : 8) * std::max<std::size_t>(field.width, 1);
    require_sound_stream(column.values.size() / row_bytes == rows);
  } else if (field.type != ColumnType::kOther) {
    check_offsets(column, rows, field.type == ColumnType::kSparse ? sizeof(SparseEntry) : 1);
  }
  return column;
}

}  // namespace

std::vector<std::string> ColumnSchema::names() const {
  std::vector<std::string> all;
  for (const ColumnField& field : fields) all.push_back(field.name);
  if (std::ranges::all_of(all, &std::string::empty)) all.clear();
  return all;
}

std::string ColumnSchema::column_words(std::size_t field) const {
  const std::string& name = fields[field].name;
  return "column " + (name.empty() ? std::to_string(field + 1) : quoted_excerpt(name));
}

std::optional<std::int64_t> ColumnValues::whole_of_other_type(std::size_t at) const {
  if (type == ColumnType::kUnsigned) {
    const auto value = get<std::int64_t>(values, at);
    return value < 0 ? std::nullopt : std::optional(value);
  }
  // From this magnitude up, two ids may have been rounded to one float.
  const double exact_below = type == ColumnType::kFloat ? 0x1p24 : 0x1p53;
  const double value = number(at);
  if (value != std::trunc(value) || std::abs(value) >= exact_below) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::string ColumnValues::text(std::size_t at) const {
  if (type == ColumnType::kText) return std::string(bytes(at));
  if (const std::optional<std::int64_t> value = whole(at)) return std::to_string(*value);
  if (type == ColumnType::kUnsigned) return std::to_string(get<std::uint64_t>(values, at));
  return type == ColumnType::kFloat ? fmt::format("{}", get<float>(values, at))
                                    : fmt::format("{}", number(at));
}

std::uint64_t take_stream_word(std::string_view& bytes) {
  require_sound_stream(bytes.size() >= kWordBytes);
  const auto word = ColumnValues::get<std::uint64_t>(bytes, 0);
  bytes.remove_prefix(kWordBytes);
  return word;
}

ColumnSchema take_column_schema(std::string_view& bytes) {
  require_sound_stream(bytes.starts_with(kColumnsMagic));
  bytes.remove_prefix(kColumnsMagic.size());
  ColumnSchema schema;
  schema.rows = take_stream_word(bytes);
  schema.vertices = take_stream_word(bytes);
  for (std::uint64_t left = take_stream_word(bytes); left > 0; --left)
    schema.fields.push_back(take_column_field(bytes));
  for (std::uint64_t left = take_stream_word(bytes); left > 0; --left)
    schema.element_names.emplace_back(take_stream_buffer(bytes));
  return schema;
}

ColumnBlock take_column_block(std::string_view& bytes, const ColumnSchema& schema,
                              std::span<const std::size_t> fields) {
  ColumnBlock block{.rows = take_stream_word(bytes)};
  require_sound_stream(block.rows != 0 && block.rows <= UINT32_MAX);
  block.columns.resize(schema.fields.size());
  for (const std::size_t field : fields)
    block.columns[field] = take_column_values(bytes, schema.fields[field], block.rows);
  return block;
}

void put_stream_word(std::string& bytes, std::uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void put_stream_buffer(std::string& bytes, std::string_view buffer) {
  put_stream_word(bytes, buffer.size());
  bytes.append(buffer).append(padding_after(buffer.size()), '\0');
}

std::string encode(const ColumnSchema& schema) {
  std::string bytes(kColumnsMagic);
  for (const std::uint64_t word : {schema.rows, schema.vertices, schema.fields.size()})
    put_stream_word(bytes, word);
  for (const ColumnField& field : schema.fields) {
    put_stream_buffer(bytes, field.name);
    put_stream_buffer(bytes, field.type_name);
    put_stream_buffer(bytes, std::string(1, static_cast<char>(field.type)));
    put_stream_word(bytes, field.width);
  }
  put_stream_word(bytes, schema.element_names.size());
  for (const std::string& name : schema.element_names) put_stream_buffer(bytes, name);
  return bytes;
}

}  // namespace understudy::engine
