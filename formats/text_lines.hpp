// Lines and fields of delimited text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

/// What parts the fields of a line. `kBlanks` is any run of spaces and tabs; with the others, two
/// in a row have an empty field between them.
enum class Delimiter : char {
  kBlanks = ' ',
  kTab = '\t',
  kComma = ',',
  kSemicolon = ';',
  kBar = '|'
};

std::string_view without_byte_order_mark(std::string_view text);

/// Takes the first line off `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

/// Cuts `text` into `parts` runs of whole lines, of about equal size, and returns one of them.
std::string_view share_of_lines(std::string_view text, std::size_t part, std::size_t parts);

/// The number, from 1, of the line of `text` that holds `place`.
std::uint64_t line_number(std::string_view text, const char* place);

std::string_view trim(std::string_view text);

/// Whether the line is a comment or holds nothing but padding and delimiters.
bool holds_no_data(std::string_view line);

/// The delimiter of a file, going by one of its lines.
Delimiter guess_delimiter(std::string_view line);

/// Replaces `fields` by those of `line`, without their padding and quotes. Returns false if a
/// quoted field is still open at the end of the line.
bool split_fields(std::string_view line, Delimiter delimiter,
                  std::vector<std::string_view>& fields);

/// A plain decimal of 64 bits. One with a plus sign or a leading zero is none, since it would not
/// be written as it was read.
std::optional<std::int64_t> parse_id(std::string_view field);

/// `text` in quotes for a message: cut short, and with control characters spelled out.
std::string quoted_excerpt(std::string_view text);

}  // namespace understudy::engine
