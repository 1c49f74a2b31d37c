// Escapes arbitrary bytes as one TSV, CSV or JSON cell, so that a reader can recover them.
#pragma once

#include <string>
#include <string_view>

namespace understudy::engine {

/// Whether a spreadsheet could compute something from the text. A plain number is no formula.
bool looks_like_formula(std::string_view text);

/// Quoted as in RFC 4180 where that is needed, and otherwise as it is.
std::string tsv_cell(std::string_view text);

/// Likewise, and led by an apostrophe if it looks like a formula.
std::string csv_cell(std::string_view text);

/// A string literal that JSON and Python read alike. A byte that is not part of a UTF-8 character
/// becomes a lone surrogate, as with Python's "surrogateescape".
std::string string_literal(std::string_view text);

}  // namespace understudy::engine
