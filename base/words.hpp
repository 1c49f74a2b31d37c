// Text helpers: shell quoting, number parsing and plurals.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace understudy::engine {

/// Quotes `text`, if necessary, so that the shell reads it as one word.
std::string shell_word(const std::string& text);
std::string shell_command(const std::vector<std::string>& words);

/// Nothing unless all of `text` is one number.
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

/// "1 row" or "2 rows".
std::string count_text(std::uint64_t count, const std::string& one, const std::string& several);

}  // namespace understudy::engine
