#include "formats/writers/escapes.hpp"

#include <fmt/core.h>

#include "formats/bytes/encodings.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// Digits with a sign and perhaps a point or an exponent: a spreadsheet computes nothing from it.
bool is_signed_number(std::string_view text) {
  return text.size() > 1 && (is_digit(text[1]) || text[1] == '.') && parse_number(text);
}

// A reader takes padding and a byte order mark off a field that has no quotes.
template <char... kSpecial>
std::string field(std::string_view text) {
  const auto is_special = [](char letter) { return ((letter == kSpecial) || ...); };
  if (std::ranges::none_of(text, is_special) && !text.starts_with('"') &&
      trim(without_byte_order_mark(text)).size() == text.size())
    return std::string(text);
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

// Spaces are passed over since a spreadsheet may trim them, and apostrophes so that a reader can
// tell the added one from the user's own.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != kNowhere && std::string_view("=+-@\t\r\n").find(text[first]) != kNowhere &&
         !is_signed_number(text);
}

// Readers take a quote within a field as it is, so cut and awk can have such a text unchanged.
std::string tsv_cell(std::string_view text) { return field<'\t', '\r', '\n'>(text); }

std::string csv_cell(std::string_view text) {
  // Some spreadsheets also split at semicolons and tabs, and most readers skip an empty line.
  constexpr auto kField = field<',', '"', '\r', '\n', ';', '\t'>;
  if (looks_like_formula(text)) return kField("'" + std::string(text));
  return text.empty() ? "\"\"" : kField(text);
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    const unsigned code = static_cast<unsigned char>(text.front());
    const std::size_t bytes = character_bytes(text);
    if (code == '"' || code == '\\') literal += '\\';
    if (bytes == 0 || code < 0x20) {
      literal += fmt::format("\\u{:04x}", bytes == 0 ? 0xdc00 + code : code);
    } else {
      literal += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return literal + '"';
}

}  // namespace understudy::engine
