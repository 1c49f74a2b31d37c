#include "formats/tables/table_dialect.hpp"

#include <set>
#include <utility>

#include "formats/bytes/encodings.hpp"

namespace understudy::engine {
namespace {

// Whether the line was meant as a row, even a bad one. A bad row must never pass for a title.
bool looks_like_row(const Row& row, std::size_t width, std::optional<std::size_t> label) {
  std::vector<std::string_view> cells;
  for (std::size_t field = 0; field < row.width(); ++field) {
    if (field != label && !row.cell(field).empty()) cells.push_back(row.cell(field));
  }
  if (cells.empty()) return row.width() >= width;
  const auto numbers = std::ranges::count_if(
      cells, [](auto cell) { return is_number(cell) || parse_boolean(cell); });
  return std::ranges::all_of(cells, stands_for_no_number) || 2 * numbers > std::ssize(cells) ||
         (numbers > 0 && row.width() == width);
}

// Where columns have no names, pandas writes "0,1,2" above them. That line is surely a header if
// the index column has no name, or if there are three or more and every row below has a fraction.
bool counts_columns(std::span<const Row> rows, std::optional<std::size_t> label) {
  const Row& first = rows.front();
  const std::size_t skipped = first.cell(0).empty() ? 1 : 0;
  std::int64_t counted = 0;
  for (std::size_t field = skipped; field < first.width(); ++field) {
    if (field == label && !is_number(first.cell(field))) continue;
    if (parse_id(first.cell(field)) != counted++) return false;
  }
  const auto is_fraction = [](const Field& field) {
    return is_number(field.bare()) && field.text.find_first_of(".,") != kNowhere;
  };
  return counted > (skipped == 1 ? 0 : 2) && rows.size() > 1 &&
         std::ranges::all_of(rows.subspan(1), [&](const Row& row) {
           return skipped == 1 || std::ranges::any_of(row.fields, is_fraction);
         });
}

// A line that holds a name which the user gave is a header, whatever else it holds.
std::size_t find_first_row(const Head& head, std::string_view label) {
  std::vector<std::string> names = head.content.options().columns;
  names.push_back(head.content.options().id.value_or(""));
  names.emplace_back(label);
  std::erase_if(names, [](const std::string& name) { return name.empty() || parse_id(name); });
  std::optional<std::size_t> label_field;
  if (parse_id(label) > 0) label_field = *parse_id(label) - 1;
  for (std::size_t index = 0; index < head.rows.size(); ++index) {
    const Row& row = head.rows[index];
    if (index == 0 && counts_columns(head.rows, label_field)) continue;
    const bool named = !names.empty() && find_name(values_of(row.fields), names.back());
    if (!named && looks_like_row(row, head.dialect.width, label_field)) return index;
  }
  return head.rows.size();
}

void read_preamble(Head& head, std::string_view label) {
  const std::size_t first_row = find_first_row(head, label);
  std::optional<std::size_t> header = head.find_header(first_row, [](std::size_t) { return true; });
  if (!header && head.content.options().header == true) header = first_row == 0 ? 0 : first_row - 1;
  if (header) return head.take_header(*header);
  head.start_at(first_row);
}

// A spreadsheet's last line of sums would be one more point, far from all others.
const char* find_totals_row(const Head& head) {
  std::string_view text = head.dialect.body;
  text = text.substr(0, text.find_last_not_of(" \t\r\n,;") + 1);
  const std::vector<Row> last =
      first_rows(text.substr(text.find_last_of("\r\n") + 1), head.dialect.syntax);
  if (last.empty()) return nullptr;
  for (std::size_t field = 0; field < last[0].width(); ++field) {
    const std::string_view cell = last[0].cell(field);
    if (!is_among(lower_case(cell), {"total", "totals", "total:", "grand total", "sum"})) continue;
    const auto is_other_with_it = [&](const Row& row) {
      return row.cell(field) == cell && row.text.data() != last[0].text.data();
    };
    if (std::ranges::none_of(head.rows, is_other_with_it)) return last[0].text.data();
  }
  return nullptr;
}

TableDialect libsvm_dialect(const Content& content, std::string_view label) {
  if (!label.empty() && label != "1") {
    content.refuse("the label of a LIBSVM file is its column 1, not " + quoted_excerpt(label));
  }
  if (!content.options().columns.empty() || !content.options().id.value_or("").empty())
    content.refuse("a LIBSVM file has no --columns or --id to choose");
  return {{.syntax = {kWhitespace, "#%", false}, .body = content.bytes()}, true};
}

}  // namespace

// A first column with no name in the header numbers the rows, as pandas and R write it. If pandas
// reads that and writes it again, it is "Unnamed: 0".
TableColumns::TableColumns(const Content& content, std::span<const std::string> header,
                           std::size_t width, const RowOptions& options) {
  const std::vector<std::string>& given = content.options().columns;
  if (!options.label.empty()) label = find_column(content, header, width, options.label);
  used.assign(width, given.empty() ? 1 : 0);
  for (std::size_t field = 0; field < std::min(header.size(), width); ++field) {
    if (!(field == 0 && header[0].empty()) && !header[field].starts_with("Unnamed: 0")) break;
    used[field] = 0;
  }
  for (const std::string& column : given) used[find_column(content, header, width, column)] = 1;
  const std::set<std::string_view> in_header(header.begin(), header.end());
  const std::set<std::string_view> features(options.features.begin(), options.features.end());
  are_chosen = !given.empty();
  if (!are_chosen && !features.empty() && std::ranges::includes(in_header, features)) {
    are_chosen = true;
    for (std::size_t field = 0; field < width; ++field) {
      used[field] = field < header.size() && features.contains(header[field]) ? 1 : 0;
    }
  }
  if (const std::string column = content.options().id.value_or(""); !column.empty())
    id = find_column(content, header, width, column);
  if (label) used[*label] = 0;
  if (id) used[*id] = 0;
  for (std::size_t field = 0; field < width; ++field) {
    if (used[field] == 0) continue;
    names.push_back(!header.empty() && !header[field].empty() ? header[field]
                                                              : std::to_string(field + 1));
    if (!is_utf8(names.back()))
      content.refuse("the name " + quoted_excerpt(names.back()) + " " + kNotUtf8);
  }
  if (names.empty()) content.refuse("the table has no column of numbers");
}

// "#ff0000,1,2" is a row, and must not vanish as a comment.
bool TableDialect::is_row(Records& record) const {
  return (!record.may_be_comment() || record.fields().size() == width) &&
         !is_header_of_part(record.text());
}

TableDialect find_table_dialect(const Content& content, Format format, const RowOptions& options) {
  const std::string_view label = options.label;
  if (format == Format::kLibsvm) return libsvm_dialect(content, label);
  Head head(content);
  head.find_width([](const Row& row) { return row.numbers() != 0; });
  std::erase_if(head.rows, [&](const Row& row) {
    return row.may_be_comment && row.width() != head.dialect.width;
  });
  if (head.rows.empty()) content.refuse("the table is empty");
  if (content.options().header != false) read_preamble(head, label);
  TableColumns columns(content, head.dialect.header, head.dialect.width, options);
  head.find_number_style([&](std::size_t field) { return columns.holds_numbers(field); });
  refuse_ambiguous_table(head, columns);
  const char* totals_row = content.is_whole() ? find_totals_row(head) : nullptr;
  return {std::move(head.dialect), false, std::move(columns), totals_row};
}

}  // namespace understudy::engine
