#include "formats/text/dialect.hpp"

#include <fmt/core.h>

#include <map>

#include "formats/bytes/encodings.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kHeadRows = 1000;
constexpr std::size_t kHeadBytes = std::size_t{1} << 20;
// If the rows are long, this many are still read, up to `kMostHeadBytes`.
constexpr std::size_t kLeastHeadRows = 20;
constexpr std::size_t kMostHeadBytes = std::size_t{4} << 20;
constexpr std::size_t kNamesShown = 20;

// Takes Excel's hint, such as "sep=;", off `text`.
std::optional<char> take_delimiter_hint(std::string_view& text) {
  std::string_view line = first_line(text);
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  if (std::string_view(",;|:\t ").find(line[4]) == kNowhere) return std::nullopt;
  take_line(text);
  return line[4];
}

}  // namespace

std::size_t Row::numbers() const {
  return std::ranges::count_if(fields, [](const Field& field) { return is_number(field.bare()); });
}

std::vector<Row> first_rows(std::string_view text, const Syntax& syntax) {
  std::vector<Row> rows;
  Records records(text, syntax);
  for (std::size_t bytes = 0;
       rows.size() < kHeadRows &&
       bytes < (rows.size() < kLeastHeadRows ? kMostHeadBytes : kHeadBytes) && records.next();
       bytes += records.text().size()) {
    const std::vector<Field>& fields = records.fields();
    const bool whole = fields.size() <= kMostFields && records.text().size() <= kMostLineBytes;
    rows.push_back({records.text(), fields, records.may_be_comment(), whole});
    if (!whole) break;
  }
  return rows;
}

bool Dialect::is_header_of_part(std::string_view record) const {
  return std::ranges::binary_search(part_headers, record.data());
}

std::string Dialect::column_words(std::size_t field) const {
  const bool named = field < header.size() && !header[field].empty();
  return fmt::format("column {}{}", field + 1,
                     named ? " (" + quoted_excerpt(header[field]) + ")" : "");
}

std::string Dialect::describe() const {
  const std::map<char, std::string> names{
      {kWhitespace, "blanks"}, {'\t', "tabs"}, {',', "commas"}, {';', "semicolons"}};
  const char mark = syntax.delimiter;
  return fmt::format("{}, {}{}", names.contains(mark) ? names.at(mark) : quoted_excerpt({&mark, 1}),
                     header.empty() ? "no header" : "a header",
                     numbers.decimal_mark == ',' && numbers.seen ? ", decimal commas" : "");
}

Head::Head(const Content& file) : content(file) {
  const ReadOptions& options = content.options();
  dialect.body = content.bytes();
  const std::optional<char> hint = take_delimiter_hint(dialect.body);
  Syntax& syntax = dialect.syntax = {.comment_marks = options.comment_marks,
                                     .quotes = options.quotes,
                                     .tuples = options.tuples,
                                     .content = &content};
  const std::optional<char> known = options.delimiter ? options.delimiter : hint;
  syntax.delimiter = known ? *known : find_delimiter(content, dialect.body, syntax);
  syntax.guarded = options.from_result && syntax.delimiter == ',';
  rows = first_rows(dialect.body, syntax);
  if (rows.empty() || rows.back().is_whole) return;
  Records records(rows.back().text, syntax);
  records.next();
  content.refuse(rows.back().text, records.fault(0).value_or(kLineTooLong));
}

void Head::find_width(const std::function<bool(const Row&)>& counted) {
  std::map<std::size_t, std::size_t> counts;
  dialect.width = rows.empty() ? 0 : rows.back().width();
  for (const Row& row : rows) {
    if (!counted(row)) continue;
    const std::size_t count = ++counts[row.width()];
    if (count > counts[dialect.width]) dialect.width = row.width();
  }
}

bool Head::holds_numbers(std::size_t field) const {
  const auto lower = std::span(rows).subspan(rows.size() / 2);
  const auto numbers =
      std::ranges::count_if(lower, [&](const Row& row) { return is_number(row.cell(field)); });
  return numbers > 0 && 2 * numbers >= std::ssize(lower);
}

// R leaves out the name of the first column, and a last column may have a name but no values.
bool Head::fits_as_header(std::size_t row, std::size_t first_data_row) const {
  const std::size_t width = rows[row].width();
  const bool from_r = width > 1 && width + 1 == dialect.width && rows[row].text.starts_with('"') &&
                      row + 1 < rows.size() && rows[row + 1].text.starts_with('"');
  const bool wider = width > dialect.width && row + 1 == first_data_row &&
                     dialect.syntax.delimiter != kWhitespace && dialect.width > 1;
  return width == dialect.width || from_r || wider;
}

bool Head::has_gap(std::size_t upper, std::size_t lower) const {
  return count_line_ends({rows[upper].text.end(), rows[lower].text.begin()}) > lower - upper;
}

// It is the first that fits, unless another follows after a gap, or below names of groups. A
// spreadsheet writes such a name into the first of its columns, and leaves the rest empty.
std::optional<std::size_t> Head::find_header(
    std::size_t first_data_row, const std::function<bool(std::size_t)>& may_be_header) const {
  const auto lacks_names = [&](std::size_t row) {
    const std::vector<std::string> names = values_of(rows[row].fields);
    return std::ranges::count(names, "") > (rows[row].cell(0).empty() ? 1 : 0);
  };
  std::optional<std::size_t> header;
  for (std::size_t row = 0; row < first_data_row; ++row) {
    if (!fits_as_header(row, first_data_row) || !may_be_header(row)) continue;
    if (!header || has_gap(*header, row) || (lacks_names(*header) && !lacks_names(row)))
      header = row;
  }
  return header;
}

void Head::start_at(std::size_t row) {
  if (row == 0) return;
  dialect.body = {rows[row - 1].text.end(), dialect.body.end()};
  take_line(dialect.body);
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(row));
}

void Head::take_header(std::size_t row) {
  dialect.header = values_of(rows[row].fields);
  if (dialect.header.size() < dialect.width && fits_as_header(row, row + 1)) {
    dialect.header.insert(dialect.header.begin(), "");
  }
  dialect.width = std::max(dialect.width, dialect.header.size());
  dialect.header.resize(dialect.width);
  find_part_headers(rows[row]);
  start_at(row + 1);
}

// A part starts with the header, or with a row. Most rows share no value with the header.
void Head::find_part_headers(const Row& header) {
  const std::vector<std::string> names = values_of(header.fields);
  for (const Content::Part& part : content.parts()) {
    if (part.offset <= content.offset_of(header.text)) continue;
    Records records(content.bytes().substr(std::min(part.offset, content.bytes().size())),
                    dialect.syntax);
    if (!records.next()) break;
    const std::vector<std::string> values = values_of(records.fields());
    const auto is_name = [&](const std::string& value) {
      return find_name(names, value).has_value();
    };
    if (values == names) {
      dialect.part_headers.push_back(records.text().data());
    } else if (values.size() <= kHeadRows && std::ranges::count_if(values, is_name) > 1 &&
               header.numbers() == 0) {
      content.refuse(
          records.text(),
          "this part has another header than the first; all parts need the same columns");
    }
  }
}

void Head::find_number_style(const std::function<bool(std::size_t)>& hold_numbers) {
  if (const std::optional<char> mark = content.options().decimal_mark) {
    dialect.numbers = {.decimal_mark = *mark, .given = true};
    return;
  }
  // A mark is surely decimal if it cannot be one for thousands.
  std::map<char, std::size_t> cells;
  std::map<char, bool> surely_decimal;
  for (const Row& row : rows) {
    for (std::size_t field = 0; field < row.width(); ++field) {
      const std::string_view cell = row.cell(field);
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == kNowhere || !hold_numbers(field) || !is_number(cell)) continue;
      ++cells[cell[mark]];
      surely_decimal[cell[mark]] |= !groups_thousands(cell, cell[mark]);
    }
  }
  // Spreadsheets separate their columns with semicolons where the comma is the decimal mark.
  const bool semicolons = dialect.syntax.delimiter == ';';
  const bool comma = (surely_decimal[','] || semicolons) && cells[','] >= cells['.'];
  dialect.numbers = {comma ? ',' : '.', cells['.'] + cells[','] != 0};
  if (!semicolons || comma || surely_decimal['.']) return;
  // Decimals of a fixed length are in every cell of a column, and marks for thousands only in some.
  for (std::size_t field = 0; field < dialect.width; ++field) {
    const auto has_no_mark = [&](const Row& row) {
      return parse_id(row.cell(field)).value_or(0) != 0;
    };
    const auto row = std::ranges::find_if(
        rows, [&](const Row& any) { return groups_thousands(any.cell(field), '.'); });
    if (!hold_numbers(field) || row == rows.end() || count(has_no_mark) == 0) continue;
    content.refuse(row->text, fmt::format("the point in {} may mark decimals or thousands; use "
                                          "--decimal point for decimals, or --decimal comma",
                                          quoted_excerpt(row->cell(field))));
  }
}

void refuse_ambiguous(const Content& content, std::span<const Row> rows,
                      std::span<const std::size_t> fields, const std::string& cause) {
  constexpr std::size_t kShown = 3;
  std::string shown;
  for (const Row& row : rows.first(std::min(rows.size(), kShown))) {
    for (std::size_t at = 0; at < std::min(fields.size(), kShown + 1); ++at)
      shown +=
          (at == 0 ? " (" : ", ") + (at == kShown ? "..." : quoted_excerpt(row.cell(fields[at])));
    shown += ')';
  }
  content.refuse(rows[0].text, cause + ". The first rows would be read as" + shown);
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lower_case(name), lower_case);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::size_t find_column(const Content& content, std::span<const std::string> header,
                        std::size_t width, std::string_view column) {
  if (const std::optional<std::int64_t> number = parse_id(column)) {
    if (*number >= 1 && static_cast<std::size_t>(*number) <= width) return *number - 1;
    content.refuse(
        fmt::format("there is no column {}; the table has columns 1 to {}", *number, width));
  }
  if (std::ranges::count(header, column) > 1) {
    content.refuse("several columns are named " + quoted_excerpt(column) + "; use its number");
  }
  if (const auto found = find_name(header, column)) return *found;
  std::string names;
  for (const std::string& name : header.first(std::min(header.size(), kNamesShown))) {
    names += (names.empty() ? "" : ", ") + quoted_excerpt(name);
  }
  if (!std::ranges::all_of(header, is_utf8)) names += std::string(", and ") + kNotUtf8;
  content.refuse(fmt::format("no column is named {}; {}", quoted_excerpt(column),
                             header.empty() ? "the table has no header, so use its number, from 1"
                                            : "the header has " + names));
}

std::vector<std::string> values_of(std::span<const Field> fields) {
  std::vector<std::string> values;
  for (const Field& field : fields) values.emplace_back(trim(field.value()));
  return values;
}

}  // namespace understudy::engine
