// Lines and words of text. A line ends with LF, CRLF or CR, which may be mixed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/limits.hpp"

namespace understudy::engine {

inline constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view without_byte_order_mark(std::string_view text);

/// Takes the first line off `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);
inline std::string_view first_line(std::string_view text) { return take_line(text); }

/// The first line start at or after `offset`, or else the size of `text`.
std::size_t next_line_start(std::string_view text, std::size_t offset);

/// Where the part `index` starts, if `size` is cut into `parts` that are about equal.
constexpr std::size_t share_start(std::size_t size, std::size_t index, std::size_t parts) {
  return size / parts * index + size % parts * index / parts;
}

/// `text` ends at the start of a line, or within one.
std::uint64_t count_line_ends(std::string_view text);

constexpr bool is_padding(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Without spaces, tabs and no-break spaces at its ends.
constexpr std::string_view trim(std::string_view text) {
  const auto has_no_break_space = [&](std::size_t at) {
    return text.size() > 1 && text[at] == '\xc2' && text[at + 1] == '\xa0';
  };
  while (!text.empty() && (is_padding(text.front()) || has_no_break_space(0)))
    text.remove_prefix(is_padding(text.front()) ? 1 : 2);
  while (!text.empty() && (is_padding(text.back()) || has_no_break_space(text.size() - 2)))
    text.remove_suffix(is_padding(text.back()) ? 1 : 2);
  return text;
}

/// Takes the first run of anything but padding off `text`. It is empty if there is none.
constexpr std::string_view take_word(std::string_view& text) {
  const char* begin = std::ranges::find_if_not(text, is_padding);
  const char* end = std::find_if(begin, text.end(), is_padding);
  text = {end, text.end()};
  return {begin, end};
}

/// The first words of a line, `most` at most.
std::vector<std::string_view> first_words(std::string_view line, std::size_t most);

/// Where `word` first stands in `text` with no letter or digit beside it, or kNowhere.
std::size_t find_word(std::string_view text, std::string_view word);

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

/// Parses a 64-bit integer. Refuses a plus sign or a leading zero, which the output would lose.
std::optional<std::int64_t> parse_id(std::string_view field);

/// A whole number from 0 up, which may have a plus sign or leading zeros.
std::optional<std::uint64_t> parse_count(std::string_view word);

/// `text` for a terminal: cut short, and with control characters and stray bytes spelled out.
std::string excerpt(std::string_view text);
inline std::string quoted_excerpt(std::string_view text) { return "'" + excerpt(text) + "'"; }

}  // namespace understudy::engine
