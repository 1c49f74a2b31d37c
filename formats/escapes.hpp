// Any bytes as one cell of a text format, such that a reader can get them back.
#pragma once

#include <string>
#include <string_view>

namespace understudy::engine {

/// A tab, line feed, carriage return, zero byte and backslash become \t, \n, \r, \0 and two
/// backslashes.
std::string tsv_cell(std::string_view text);

/// Quoted as in RFC 4180, and led by an apostrophe if a spreadsheet could take it for a formula.
std::string csv_cell(std::string_view text);

/// A string literal that JSON and Python read alike. A byte that is not part of a UTF-8 character
/// becomes a lone surrogate, as with Python's "surrogateescape".
std::string string_literal(std::string_view text);

}  // namespace understudy::engine
