#include "formats/text/cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

const char* take(std::string_view text, char decimal_mark, double& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), number,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  // Later versions of fast_float also call a number out of range if they have rounded it to zero.
  return error != std::errc::invalid_argument && std::isfinite(number) ? end : nullptr;
}

}  // namespace

const char* take_number(std::string_view text, double& number) { return take(text, '.', number); }

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  double number = 0;
  const char* end = take(cell, decimal_mark, number);
  return end != nullptr && end == cell.data() + cell.size() ? std::optional(number) : std::nullopt;
}

bool is_number(std::string_view cell) { return parse_number(cell) || parse_number(cell, ','); }

std::optional<std::int64_t> parse_whole_float(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,eE");
  if (mark == kNowhere || !parse_id(cell.substr(0, mark))) return std::nullopt;
  if (groups_thousands(cell, '.') || groups_thousands(cell, ',')) return std::nullopt;
  const double value = parse_number(cell, cell[mark] == ',' ? ',' : '.').value_or(0.5);
  if (value != std::trunc(value) || std::abs(value) >= 0x1p53) return std::nullopt;
  // R writes a round number with an exponent if that is shorter, and then leaves out no digit.
  constexpr std::size_t kMostDigitsOfRoundNumber = 3;
  std::string digits(cell.substr(0, cell.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return !is_digit(letter); });
  const bool lacks_digits = std::abs(value) >= std::pow(10.0, static_cast<double>(digits.size()));
  if (lacks_digits && digits.find_last_not_of('0') >= kMostDigitsOfRoundNumber) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::optional<double> parse_time(std::string_view cell) {
  const std::string text(cell);
  std::tm time{};
  const char* rest = text.c_str();
  const auto take = [&](const char* format) {
    std::tm longer = time;
    const char* end = ::strptime(rest, format, &longer);
    if (end != nullptr) std::tie(time, rest) = std::pair(longer, end);
    return end != nullptr;
  };
  if (text.find('-') != 4 || !take("%Y-%m-%d")) return std::nullopt;
  double fraction = 0;
  if (take("T%H:%M") || take(" %H:%M")) {
    if (take(":%S") && *rest == '.') rest = take_number(rest, fraction);
    if (rest == nullptr || fraction >= 1) return std::nullopt;
    if (!take("%z")) take(" UTC");
  }
  const int day = time.tm_mday;
  const long offset = time.tm_gmtoff;
  const std::time_t seconds = ::timegm(&time);  // It moves a day that its month does not have.
  if (rest != text.c_str() + text.size() || time.tm_mday != day) return std::nullopt;
  return static_cast<double>(seconds - offset) + fraction;
}

std::optional<double> parse_boolean(std::string_view cell) {
  if (is_among(cell, {"True", "TRUE", "true"})) return 1;
  return is_among(cell, {"False", "FALSE", "false"}) ? std::optional(0.0) : std::nullopt;
}

bool groups_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const auto take_digits = [&] {
    const std::size_t digits = std::ranges::find_if_not(cell, is_digit) - cell.begin();
    cell.remove_prefix(digits);
    return digits;
  };
  if (cell.starts_with('0')) return false;
  const std::size_t leading = take_digits();
  if (leading == 0 || leading > 3 || !cell.starts_with(mark)) return false;
  while (cell.starts_with(mark)) {
    cell.remove_prefix(1);
    if (take_digits() != 3) return false;
  }
  return cell.empty() || ((cell.front() == '.' || cell.front() == ',') && is_number(cell));
}

bool stands_for_no_number(std::string_view cell) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"NA",   "N/A",  "n/a", "<NA>", "?",   "-",        ".",        "nan", "NaN",  "NAN", "null",
       "NULL", "None", "inf", "Inf",  "INF", "Infinity", "infinity", "na",  "none", "\\N"});
  if (cell.size() > 1 && (cell.starts_with('-') || cell.starts_with('+'))) cell.remove_prefix(1);
  return std::ranges::find(kWords, cell) != kWords.end() || starts_with_spreadsheet_error(cell);
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array kErrors{"#N/A",  "#REF!",  "#VALUE!", "#DIV/0!", "#NAME?",
                               "#NUM!", "#NULL!", "#SPILL!", "#CALC!",  "#ERROR!"};
  return text.starts_with('#') &&
         std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

std::optional<double> NumberStyle::read(std::string_view cell) const {
  if (const auto number = parse_number(cell, decimal_mark)) return number;
  const char other = decimal_mark == '.' ? ',' : '.';
  if (!groups_thousands(cell, other)) return seen ? std::nullopt : parse_number(cell, other);
  if (!given) return std::nullopt;
  std::string digits(cell);
  std::erase(digits, other);
  return parse_number(digits, decimal_mark);
}

const char* NumberStyle::explain_ambiguity(std::string_view cell) const {
  if (decimal_mark == ',' && (parse_number(cell) || groups_thousands(cell, '.'))) {
    return "has a point, in a file with decimal commas; use --decimal comma if points mark "
           "thousands, or --decimal point";
  }
  if (decimal_mark == '.' && (parse_number(cell, ',') || groups_thousands(cell, ','))) {
    return "has a comma that may mark decimals or thousands; use --decimal comma for decimals, or "
           "--decimal point";
  }
  return nullptr;
}

std::string label_text(std::string text, char decimal_mark) {
  // A code such as "007", or an id with more digits than a double has, must stay what it is.
  constexpr double kExactBelow = 1e15;
  const bool code = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  const std::optional<double> number = code ? std::nullopt : parse_number(text, decimal_mark);
  if (!number || std::abs(*number) >= kExactBelow) return text;
  return fmt::format("{}", *number == 0 ? 0 : *number);
}

}  // namespace understudy::engine
