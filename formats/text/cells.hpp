// Parses and classifies the numbers in the cells of a text file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace understudy::engine {

/// Reads the number at the start of `text` and returns its end, or null if no finite number with a
/// decimal point is there.
const char* take_number(std::string_view text, double& number);

/// The finite number that is all of `cell`. `decimal_mark` is a point or a comma.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// Whether `cell` is a finite number with either decimal mark.
bool is_number(std::string_view cell);

/// The value of "7.0", "1e+05" or "1.000e+00": an integer that was written as a float. Returns
/// nothing if it may have been rounded, like Excel's "1.23457E+11".
std::optional<std::int64_t> parse_whole_float(std::string_view cell);

/// The seconds since 1970 of an ISO 8601 date or time, which is in UTC unless it has an offset.
std::optional<double> parse_time(std::string_view cell);

/// "True" and "False", as Python, R or Spark spell them, are 1 and 0.
std::optional<double> parse_boolean(std::string_view cell);

/// Whether it could be a number with `mark` between its thousands, as "1,234" and "1,234.5" could.
bool groups_thousands(std::string_view cell, char mark);

/// Whether the cell is how programs write a missing or infinite value, such as "NA" or "nan".
bool stands_for_no_number(std::string_view cell);

/// Whether it starts with what a spreadsheet shows where a formula failed, such as "#REF!".
bool starts_with_spreadsheet_error(std::string_view text);

/// How a file writes its numbers.
struct NumberStyle {
  /// The value of a cell, if it is a finite number in this style.
  std::optional<double> read(std::string_view cell) const;
  /// If a point or a comma is why `read` failed: the end of an error message. Otherwise null.
  const char* explain_ambiguity(std::string_view cell) const;

  char decimal_mark = '.';
  bool seen = true;    ///< If not, the other mark is decimal too, where it cannot mark thousands.
  bool given = false;  ///< By the user, so that the other mark is known to be one for thousands.
};

/// `text` in its shortest form if it is a number, and otherwise as it is.
std::string label_text(std::string text, char decimal_mark);

}  // namespace understudy::engine
