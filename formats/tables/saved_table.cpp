// Reads what formats/writers/ has written.
#include <fmt/core.h>

#include "formats/bytes/foreign_formats.hpp"
#include "formats/bytes/numpy_array.hpp"
#include "formats/tables/table_reader.hpp"
#include "formats/text/records.hpp"
#include "formats/writers/result_format.hpp"

namespace understudy::engine {
namespace {

SavedTable read_saved_array(const Content& content) {
  NumpyArray array(content);
  array.fit_to(content);
  SavedTable table{array.columns(), array.names()};
  for (std::size_t row = 0; row < array.rows(); ++row) {
    for (std::size_t at = 0; at < array.columns(); ++at) table.cells.push_back(array.text(row, at));
  }
  return table;
}

SavedTable read_saved_columns(const Content& content) {
  ColumnSource& source = *content.columns();
  const ColumnSchema& schema = source.schema();
  SavedTable table{0, schema.element_names.empty() ? schema.names() : schema.element_names};
  std::vector<std::size_t> fields;
  for (const ColumnField& field : schema.fields) {
    if (!field.is_number() && field.type != ColumnType::kText)
      content.refuse(schema.column_words(fields.size()) + " holds neither numbers nor text");
    fields.push_back(fields.size());
    table.columns += std::max<std::size_t>(field.width, 1);
  }
  if (table.names.size() != table.columns) table.names.clear();
  if (fields.empty()) return table;
  for_each_row(source, fields, 0, schema.rows, [&](const ColumnBlock& block, std::size_t row) {
    for (const std::size_t field : fields) {
      const ColumnValues& column = block.columns[field];
      const std::size_t stride = std::max<std::size_t>(schema.fields[field].width, 1);
      for (std::size_t at = row * stride; at < (row + 1) * stride; ++at)
        table.cells.push_back(column.is_null(row) ? "" : column.text(at));
    }
  });
  return table;
}

SavedTable read_saved_text(const Content& content) {
  std::string_view text = content.bytes();
  const std::string_view first = first_line(text);
  const bool named_csv = result_format_for(content.name()) == ResultFormat::kCsv;
  if (!named_csv && (first.starts_with('[') || first.starts_with('{'))) {
    content.refuse("JSON cannot be read back; save the file as .csv or .tsv");
  }
  // A pipe has no name to go by.
  const bool csv = named_csv || (first.find('\t') == kNowhere && first.find(',') != kNowhere &&
                                 !first.starts_with(kNamesMark));
  bool has_names = csv || text.starts_with(kNamesMark);
  if (has_names && !csv) text.remove_prefix(std::string_view(kNamesMark).size());
  const Syntax syntax{.delimiter = csv ? ',' : '\t',
                      .comment_marks = "",
                      .quotes = true,
                      .guarded = csv,
                      .any_width = true};
  SavedTable table{0};
  for (Records record(text, syntax); record.next();) {
    const std::vector<Field>& fields = record.fields();
    if (const auto fault = record.fault(fields.size())) content.refuse(record.text(), *fault);
    if (table.columns == 0) table.columns = fields.size();
    if (fields.size() > table.columns) {
      content.refuse(record.text(), fmt::format("the table has {} columns, but this line has {}",
                                                table.columns, fields.size()));
    }
    std::vector<std::string>& cells = std::exchange(has_names, false) ? table.names : table.cells;
    for (const Field& field : fields) cells.push_back(field.value());
    cells.resize(cells.size() + table.columns - fields.size());
  }
  return table;
}

}  // namespace

SavedTable read_saved_table(const Content& content) {
  SavedTable table = content.is_text()              ? read_saved_text(content)
                     : content.columns() != nullptr ? read_saved_columns(content)
                                                    : read_saved_array(content);
  if (table.cells.empty()) content.refuse("the table has no rows");
  return table;
}

}  // namespace understudy::engine
