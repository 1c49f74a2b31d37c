#include "formats/cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::engine {
namespace {

const char* take(std::string_view text, char decimal_mark, double& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), number,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  return error == std::errc{} && std::isfinite(number) ? end : nullptr;
}

}  // namespace

const char* take_number(std::string_view text, double& number) { return take(text, '.', number); }

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  double number = 0;
  const char* end = take(cell, decimal_mark, number);
  return end != nullptr && end == cell.data() + cell.size() ? std::optional(number) : std::nullopt;
}

bool stands_for_no_number(std::string_view cell) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"NA",  "N/A",      "n/a",     "#N/A",    "<NA>",  "?",    "-",   ".",
       "nan", "NaN",      "NAN",     "null",    "NULL",  "None", "inf", "Inf",
       "INF", "Infinity", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"});
  if (cell.size() > 1 && (cell.starts_with('-') || cell.starts_with('+'))) cell.remove_prefix(1);
  return std::ranges::find(kWords, cell) != kWords.end();
}

std::string cell_text(std::string_view field, std::string_view line) {
  const std::string_view before = line.substr(0, field.data() - line.data());
  const std::size_t last = before.find_last_not_of(" \t");
  if (last == std::string_view::npos || before[last] != '"') return std::string(field);
  std::string text;
  for (std::size_t at = 0; at < field.size(); at += field.substr(at).starts_with("\"\"") ? 2 : 1) {
    text += field[at];
  }
  return text;
}

std::string label_text(std::string text, char decimal_mark) {
  // A code such as "007", or an id with more digits than a double has, must stay what it is.
  constexpr double kExactBelow = 1e15;
  const bool code = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  const std::optional<double> number = code ? std::nullopt : parse_number(text, decimal_mark);
  if (!number || std::abs(*number) >= kExactBelow) return text;
  return fmt::format("{}", *number == 0 ? 0 : *number);
}

}  // namespace understudy::engine
