#include "formats/escapes.hpp"

#include <fmt/core.h>

#include "formats/encodings.hpp"

namespace understudy::engine {
namespace {

// Spaces are passed over since a spreadsheet may trim them, and apostrophes so that a reader can
// tell the added one from the user's own.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string tsv_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    switch (letter) {
      case '\t': cell += "\\t"; break;
      case '\n': cell += "\\n"; break;
      case '\r': cell += "\\r"; break;
      case '\0': cell += "\\0"; break;
      case '\\': cell += "\\\\"; break;
      default: cell += letter;
    }
  }
  return cell;
}

std::string csv_cell(std::string_view text) {
  std::string cell = looks_like_formula(text) ? "'" : "";
  // Some spreadsheets also split at semicolons and tabs, and most readers skip an empty line.
  if (!text.empty() && text.find_first_of(",\"\r\n;\t") == std::string_view::npos) {
    return cell.append(text);
  }
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return '"' + cell + '"';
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
