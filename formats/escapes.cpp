#include "formats/escapes.hpp"

#include <fmt/core.h>

namespace understudy::engine {
namespace {

// The bytes of the UTF-8 character with which `text` begins, or 0: table 3-7 of Unicode.
std::size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t bytes = 2U + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return 0;
  for (const char follower : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(follower) & 0xc0U) != 0x80) return 0;
  }
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || no_character ? 0 : bytes;
}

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
