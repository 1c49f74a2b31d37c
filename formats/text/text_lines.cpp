#include "formats/text/text_lines.hpp"

#include <fmt/core.h>

#include <cctype>

#include "base/words.hpp"
#include "formats/bytes/encodings.hpp"

namespace understudy::engine {
namespace {

// In windows, so that a file with no LF is not searched to its end for each line.
std::size_t find_line_end(std::string_view text) {
  constexpr std::size_t kWindowBytes = 1024;
  for (std::size_t done = 0; done < text.size(); done += kWindowBytes) {
    const std::string_view window = text.substr(done, kWindowBytes);
    const std::size_t feed = window.find('\n');
    const std::size_t end = std::min(feed, window.substr(0, feed).find('\r'));
    if (end != kNowhere) return done + end;
  }
  return text.size();
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, find_line_end(text));
  text.remove_prefix(line.size());
  if (text.starts_with('\n')) {
    text.remove_prefix(1);
  } else if (text.starts_with("\r\r\n")) {  // CRLF, written to a file in text mode.
    text.remove_prefix(3);
  } else if (!text.empty()) {
    text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return line;
}

std::size_t next_line_start(std::string_view text, std::size_t offset) {
  if (offset == 0) return 0;
  std::string_view rest = text.substr(std::min(offset - 1, text.size()));
  take_line(rest);
  return text.size() - rest.size();
}

std::uint64_t count_line_ends(std::string_view text) {
  if (text.find('\r') == kNowhere) return std::ranges::count(text, '\n');
  std::uint64_t ends = 0;
  while (!text.empty()) {
    const std::size_t left = text.size();
    ends += take_line(text).size() != left ? 1 : 0;
  }
  return ends;
}

std::vector<std::string_view> first_words(std::string_view line, std::size_t most) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty() && words.size() < most;) words.push_back(take_word(line));
  return words;
}

std::size_t find_word(std::string_view text, std::string_view word) {
  const auto continues_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::size_t at = text.find(word);
  while (at != kNowhere && (continues_word(at - 1) || continues_word(at + word.size()))) {
    // No match starts within the same run of letters, which may be very long.
    for (++at; continues_word(at - 1) && continues_word(at);) ++at;
    at = text.find(word, at);
  }
  return at;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::optional<std::int64_t> parse_id(std::string_view field) {
  const bool padded = field.starts_with("-0") || (field.starts_with('0') && field.size() > 1);
  return padded ? std::nullopt : number_in<std::int64_t>(field);
}

std::optional<std::uint64_t> parse_count(std::string_view word) {
  return number_in<std::uint64_t>(word.substr(word.starts_with('+') ? 1 : 0));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown;
  for (std::size_t characters = 0; !text.empty() && characters < kLongest; ++characters) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t bytes = character_bytes(text);
    // The C1 control characters and the no-break space are U+0080 to U+00A0.
    const bool unseen = bytes == 0 || lead < ' ' || lead == 0x7f ||
                        (lead == 0xc2 && static_cast<unsigned char>(text[1]) <= 0xa0);
    shown += unseen ? fmt::format("\\x{:02x}", lead) : std::string(text.substr(0, bytes));
    text.remove_prefix(unseen ? 1 : bytes);
  }
  return text.empty() ? shown : shown + "...";
}

}  // namespace understudy::engine
