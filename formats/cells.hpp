// The cells of a table: numbers, and text in quotes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace understudy::engine {

/// Reads the number at the start of `text` and returns its end, or null if no finite number with a
/// decimal point is there.
const char* take_number(std::string_view text, double& number);

/// The finite number that is all of `cell`. `decimal_mark` is a point or a comma.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// Whether the cell is how programs write a missing or infinite value, such as "NA" or "nan".
bool stands_for_no_number(std::string_view cell);

/// A field of `line` as text: where it was in quotes, two quotes stand for one.
std::string cell_text(std::string_view field, std::string_view line);

/// `text` in its shortest form if it is a number, and otherwise as it is.
std::string label_text(std::string text, char decimal_mark);

}  // namespace understudy::engine
