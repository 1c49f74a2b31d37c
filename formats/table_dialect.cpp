#include "formats/table_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "formats/cells.hpp"
#include "formats/foreign_formats.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kHeadLines = 1000;
constexpr std::size_t kLeastHeadLines = 20;
constexpr std::size_t kHeadBytes = std::size_t{1} << 20;

bool is_blank(std::string_view line) { return line.find_first_not_of(" \t,;|\"\x1a") == kNowhere; }
bool may_be_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with('%');
}
bool is_sure_comment(std::string_view line) {
  return may_be_comment(line) && (line.size() == 1 || line[1] == ' ' || line[1] == line[0]);
}
bool is_number(std::string_view cell) { return parse_number(cell) || parse_number(cell, ','); }

Fields filled_fields(std::string_view line, Delimiter delimiter) {
  Fields fields;
  split_fields(line, delimiter, fields);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

// The first lines that are not blank, and not surely comments.
Fields head_of(const MappedFile& file, std::string_view text) {
  Fields head;
  for (std::size_t bytes = 0; !text.empty() && head.size() < kHeadLines &&
                              (bytes < kHeadBytes || head.size() < kLeastHeadLines);) {
    const std::string_view line = take_line(text);
    if (line.find('\r') != kNowhere) {
      throw InputError(file.path(), line_number(file.text(), line.data()),
                       "a carriage return stands alone; end the lines with LF or CRLF");
    }
    if (is_blank(line) || is_sure_comment(trim(line))) continue;
    head.push_back(line);
    bytes += line.size();
  }
  return head;
}

bool is_libsvm_row(std::string_view line) {
  const Fields fields = filled_fields(line.substr(0, line.find('#')), Delimiter::kBlanks);
  if (fields.size() < 2 || !parse_number(fields[0])) return false;
  const std::size_t colon = fields[1].find(':');
  return colon != kNowhere &&
         (fields[1].starts_with("qid:") || parse_id(fields[1].substr(0, colon)));
}

// The one that cuts a number out of most lines. Where two do as well, as in "1,5;2,5", the rarer
// mark wins, since the commoner one also occurs within cells.
Delimiter find_delimiter(const Fields& head) {
  Delimiter best = Delimiter::kComma;
  auto most =
      std::ranges::count_if(head, [](auto line) { return parse_number(trim(line)).has_value(); });
  for (const Delimiter delimiter : {Delimiter::kTab, Delimiter::kSemicolon, Delimiter::kBar,
                                    Delimiter::kComma, Delimiter::kBlanks}) {
    const auto count = std::ranges::count_if(head, [&](std::string_view line) {
      Fields fields;
      return (delimiter != Delimiter::kTab || trim(line).find('\t') != kNowhere) &&
             split_fields(line, delimiter, fields) && fields.size() > 1 &&
             std::ranges::any_of(fields, is_number);
    });
    if (count > most) best = delimiter;
    most = std::max(most, count);
  }
  return best;
}

// The commonest width among the lines with a number. Of two that are as common, the first.
std::size_t usual_width(const Fields& head, Delimiter delimiter) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = filled_fields(head.back(), delimiter).size();
  for (const std::string_view line : head) {
    const Fields fields = filled_fields(line, delimiter);
    if (std::ranges::none_of(fields, is_number)) continue;
    const std::size_t count = ++counts[fields.size()];
    if (count > counts[usual]) usual = fields.size();
  }
  return usual;
}

// An exact match comes before one in another case of letters.
std::optional<std::size_t> find_name(const Fields& fields, std::string_view line,
                                     std::string_view name) {
  std::optional<std::size_t> found;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::string text = cell_text(fields[field], line);
    if (text == name) return field;
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    if (!found && std::ranges::equal(text, name, {}, lower, lower)) found = field;
  }
  return found;
}

// Whether the line was meant as a row, be it a bad one. A bad row must never pass for a title.
bool looks_like_row(const Fields& fields, const TableDialect& dialect) {
  Fields cells;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (field != dialect.label && !fields[field].empty()) cells.push_back(fields[field]);
  }
  if (cells.empty()) return fields.size() >= dialect.fields;
  const auto numbers = std::ranges::count_if(cells, is_number);
  return std::ranges::all_of(cells, stands_for_no_number) || 2 * numbers > std::ssize(cells) ||
         (numbers > 0 && fields.size() == dialect.fields);
}

// Where columns have no names, pandas writes "0,1,2" above them. It differs from a row of those
// values only in that every row below has a fraction, or that the index column has no name.
bool counts_columns(const Fields& head, const TableDialect& dialect) {
  const Fields fields = filled_fields(head.front(), dialect.delimiter);
  const std::size_t skipped = !fields.empty() && fields.front().empty() ? 1 : 0;
  std::int64_t counted = 0;
  for (std::size_t field = skipped; field < fields.size(); ++field) {
    if (field == dialect.label && !is_number(fields[field])) continue;
    if (parse_id(fields[field]) != counted++) return false;
  }
  return counted > 1 && head.size() > 1 &&
         std::all_of(head.begin() + 1, head.end(), [&](auto line) {
           const Fields cells = filled_fields(line, dialect.delimiter);
           return skipped == 1 || std::ranges::any_of(cells, [](std::string_view cell) {
                    return is_number(cell) && cell.find_first_of(".,") != kNowhere;
                  });
         });
}

// The header is the first line above the rows that is as wide as they are, unless a gap parts it
// from another such line. R leaves out the name of the first column.
std::optional<std::size_t> find_header(const Fields& head, std::size_t first_row,
                                       const TableDialect& dialect) {
  std::optional<std::size_t> header;
  for (std::size_t index = 0; index < first_row; ++index) {
    const std::size_t width = filled_fields(head[index], dialect.delimiter).size();
    const bool from_r = width > 1 && width + 1 == dialect.fields && head[index].starts_with('"') &&
                        index + 1 < head.size() && head[index + 1].starts_with('"');
    const bool wider = width > dialect.fields && index + 1 == first_row &&
                       dialect.delimiter != Delimiter::kBlanks && dialect.fields > 1;
    if (width != dialect.fields && !from_r && !wider) continue;
    if (!header || std::count(head[*header].data(), head[index].data(), '\n') > 1) header = index;
  }
  return header;
}

void read_header(std::string_view line, TableDialect& dialect) {
  for (const std::string_view field : filled_fields(line, dialect.delimiter)) {
    dialect.header.push_back(cell_text(field, line));
  }
  if (dialect.header.size() < dialect.fields) dialect.header.insert(dialect.header.begin(), "");
  dialect.fields = dialect.header.size();
  dialect.row_names = dialect.header.front().empty();
}

// Returns how many lines of the head stand above the rows.
std::size_t read_preamble(const Fields& head, std::string_view label_name, TableDialect& dialect) {
  std::size_t first_row = 0;
  for (; first_row < head.size(); ++first_row) {
    const Fields fields = filled_fields(head[first_row], dialect.delimiter);
    if (!dialect.is_row(head[first_row])) continue;
    if (first_row == 0 && counts_columns(head, dialect)) continue;
    const bool named = !label_name.empty() && find_name(fields, head[first_row], label_name);
    if (!named && looks_like_row(fields, dialect)) break;
  }
  const std::optional<std::size_t> header = find_header(head, first_row, dialect);
  if (!header) return first_row;
  read_header(head[*header], dialect);
  return *header + 1;
}

std::size_t label_by_name(const MappedFile& file, const std::vector<std::string>& header,
                          std::string_view name) {
  if (std::ranges::count(header, name) > 1) {
    throw InputError(fmt::format("{}: several columns are named {}; give the label's number",
                                 file.path(), quoted_excerpt(name)));
  }
  std::string names;
  std::optional<std::size_t> found;
  for (std::size_t field = 0; field < header.size(); ++field) {
    if (header[field] == name) return field;
    if (!found && find_name({header[field]}, header[field], name)) found = field;
    if (field < kLeastHeadLines) names += (field == 0 ? "" : ", ") + quoted_excerpt(header[field]);
  }
  if (found) return *found;
  throw InputError(fmt::format("{}: no column is named {}; {}", file.path(), quoted_excerpt(name),
                               header.empty()
                                   ? "the table has no header, so give its number, from 1"
                                   : "the header has " + names));
}

// "1,234" may have a decimal mark or a thousands mark. "0,234", "1,23" and "1234,567" are sure.
bool may_group_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && !cell.starts_with('0');
}

char find_decimal_mark(const Fields& rows, const TableDialect& dialect) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool sure = dialect.delimiter == Delimiter::kSemicolon;
  for (const std::string_view line : rows) {
    const Fields fields = filled_fields(line, dialect.delimiter);
    for (std::size_t field = 0; field < fields.size(); ++field) {
      const std::string_view cell = fields[field];
      if (!dialect.holds_numbers(field) || !is_number(cell)) continue;
      if (cell.find('.') != kNowhere) ++points;
      if (cell.find(',') == kNowhere) continue;
      ++commas;
      sure = sure || !may_group_thousands(cell);
    }
  }
  return sure && commas >= points ? ',' : '.';
}

}  // namespace

// "#N/A,1,2" and "#ff0000,1,2" are rows, and must not vanish as comments.
bool TableDialect::is_row(std::string_view line) const {
  if (is_blank(line)) return false;
  const std::string_view text = trim(line);
  if (!may_be_comment(text)) return true;
  return !libsvm && !is_sure_comment(text) && filled_fields(line, delimiter).size() == fields;
}

TableDialect find_dialect(const MappedFile& file, std::string_view label) {
  TableDialect dialect{.body = without_byte_order_mark(file.text())};
  refuse_binary_formats(file.path(), dialect.body);
  if (dialect.body.starts_with("%%MatrixMarket")) {
    throw InputError(file.path() + ": this is a Matrix Market file, and not a table");
  }
  if (dialect.body.starts_with("sep=")) take_line(dialect.body);  // Excel's hint.
  Fields head = head_of(file, dialect.body);
  if (head.empty()) throw InputError(file.path() + ": the table is empty");
  const std::optional<std::int64_t> number = parse_id(label);
  dialect.libsvm = std::ranges::any_of(head, is_libsvm_row);
  if (dialect.libsvm) {
    if (label.empty() || number == 1) return dialect;
    throw InputError(fmt::format("{}: the label of a LIBSVM file is its column 1, and not {}",
                                 file.path(), quoted_excerpt(label)));
  }

  dialect.delimiter = find_delimiter(head);
  dialect.fields = usual_width(head, dialect.delimiter);
  if (number > 0) dialect.label = *number - 1;
  const std::size_t above = read_preamble(head, number ? "" : label, dialect);
  if (number && (*number < 1 || static_cast<std::size_t>(*number) > dialect.fields)) {
    throw InputError(fmt::format("{}: there is no column {}; the table has columns 1 to {}",
                                 file.path(), *number, dialect.fields));
  }
  if (!number && !label.empty()) dialect.label = label_by_name(file, dialect.header, label);
  if (above > 0) {
    dialect.body.remove_prefix(head[above - 1].data() - dialect.body.data());
    take_line(dialect.body);
  }
  head.erase(head.begin(), head.begin() + static_cast<std::ptrdiff_t>(above));
  dialect.decimal_mark = find_decimal_mark(head, dialect);
  return dialect;
}

}  // namespace understudy::engine
