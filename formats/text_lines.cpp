#include "formats/text_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace understudy::engine {
namespace {

constexpr std::string_view kPadding = " \t";
constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t next_line_start(std::string_view text, std::size_t offset) {
  if (offset == 0) return 0;
  const std::size_t end = text.find('\n', offset - 1);
  return end == kNowhere ? text.size() : end + 1;
}

// A doubled quote stands for one, and closes nothing.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != kNowhere && text.substr(quote + 1).starts_with('"')) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

// A cell in which a formula failed starts like a comment, but its row is an edge with an end
// missing.
bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::array kErrors{"#N/A",  "#REF!",  "#VALUE!", "#DIV/0!", "#NAME?",
                               "#NUM!", "#NULL!", "#SPILL!", "#CALC!",  "#ERROR!"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

// Whether `text` could be one number with spaces between its thousands, as in "12 345".
bool has_spaced_thousands(std::string_view text) {
  while (text.size() > 4 && text[text.size() - 4] == ' ') text.remove_suffix(4);
  return text.size() <= 3 && parse_id(text);
}

std::string_view unquote(std::string_view field) {
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? trim(field.substr(1, field.size() - 2)) : field;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view share_of_lines(std::string_view text, std::size_t part, std::size_t parts) {
  const auto bound = [&](std::size_t index) {
    const std::size_t offset = text.size() / parts * index + text.size() % parts * index / parts;
    return next_line_start(text, offset);
  };
  const std::size_t begin = bound(part);
  return text.substr(begin, bound(part + 1) - begin);
}

std::uint64_t line_number(std::string_view text, const char* place) {
  return 1 + std::count(text.data(), place, '\n');
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

bool holds_no_data(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) return !starts_with_spreadsheet_error(line);
  return line.starts_with('%') || line.find_first_not_of(" \t,;") == kNowhere;
}

Delimiter guess_delimiter(std::string_view line) {
  const std::string_view data = trim(line);
  const std::size_t mark = data.find_first_of("\t,;");
  if (mark == kNowhere) return Delimiter::kBlanks;
  // In "1 2 0,5" the comma is a decimal mark, and in "1 2\t5" the tab is one blank among others.
  const std::string_view before = trim(data.substr(0, mark));
  const std::size_t blank = before.find(' ');
  const bool one_number = data[mark] != ',' && has_spaced_thousands(before);
  if (blank != kNowhere && parse_id(before.substr(0, blank)) && !one_number)
    return Delimiter::kBlanks;
  if (data[mark] != '\t') return static_cast<Delimiter>(data[mark]);
  // In "1\t\t2" the tabs align two columns, but in "1\t\t2\t5" a cell may be empty.
  const std::size_t next = data.find_first_not_of(kPadding, mark);
  return data.find('\t', next) == kNowhere && data.find('\t', mark + 1) != kNowhere
             ? Delimiter::kBlanks
             : Delimiter::kTab;
}

bool split_fields(std::string_view line, Delimiter delimiter,
                  std::vector<std::string_view>& fields) {
  fields.clear();
  if (delimiter == Delimiter::kTab && trim(line).find('\t') == kNowhere) {
    delimiter = Delimiter::kBlanks;
  }
  const char mark = static_cast<char>(delimiter);
  const std::string_view marks =
      delimiter == Delimiter::kBlanks ? kPadding : std::string_view(&mark, 1);
  while (true) {
    if (delimiter == Delimiter::kBlanks) line = trim(line);
    std::size_t from = line.find_first_not_of(' ');
    if (from != kNowhere && line[from] == '"') {
      from = closing_quote(line, from);
      if (from == kNowhere) return false;
    }
    const std::size_t end = line.find_first_of(marks, from);
    fields.push_back(unquote(trim(line.substr(0, end))));
    if (end == kNowhere) return true;
    line.remove_prefix(end + 1);
  }
}

std::optional<std::int64_t> parse_id(std::string_view field) {
  std::int64_t id = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), id);
  const bool padded = field.starts_with("-0") || (field.starts_with('0') && field.size() > 1);
  if (error != std::errc{} || end != field.data() + field.size() || padded) return std::nullopt;
  return id;
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string excerpt = "'";
  for (const char character : text.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(character);
    excerpt +=
        byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, character);
  }
  return excerpt + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace understudy::engine
