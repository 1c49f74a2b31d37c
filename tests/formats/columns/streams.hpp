// Builds streams of typed columns, with one block.
#pragma once

#include <string>
#include <vector>

#include "formats/columns/column_stream.hpp"

namespace understudy::testing {

struct StreamColumn {
  engine::ColumnField field;
  std::size_t rows = 0;
  std::string nulls, offsets, values;
};

template <class T>
std::string raw_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
StreamColumn numbers(const std::string& name, engine::ColumnType type, const std::vector<T>& all) {
  return {{name, "number", type}, all.size(), "", "", raw_bytes(all)};
}

inline StreamColumn texts(const std::string& name, const std::vector<std::string>& all) {
  StreamColumn column{{name, "string", engine::ColumnType::kText}, all.size()};
  engine::put_stream_word(column.offsets, 0);
  for (const std::string& text : all)
    engine::put_stream_word(column.offsets, (column.values += text).size());
  return column;
}

inline StreamColumn sparse_rows(std::size_t width,
                                const std::vector<std::vector<engine::SparseEntry>>& rows) {
  std::vector<std::string> packed;
  packed.reserve(rows.size());
  for (const auto& row : rows) packed.push_back(raw_bytes(row));
  StreamColumn column = texts("", packed);
  column.field = {"", "sparse", engine::ColumnType::kSparse, width};
  return column;
}

inline std::string column_stream(const std::vector<StreamColumn>& columns) {
  engine::ColumnSchema schema{.rows = columns[0].rows};
  for (const StreamColumn& column : columns) schema.fields.push_back(column.field);
  std::string bytes = encode(schema);
  engine::put_stream_word(bytes, schema.rows);
  for (const StreamColumn& column : columns) {
    for (const std::string* buffer : {&column.nulls, &column.offsets, &column.values})
      engine::put_stream_buffer(bytes, *buffer);
  }
  return bytes;
}

}  // namespace understudy::testing
