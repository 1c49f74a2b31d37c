// Numbers and users' text, as people are shown them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace understudy::engine {

/// With control characters spelt out, but for tabs and line ends, so that it cannot steer a
/// terminal.
std::string harmless(std::string_view text);

/// For the text or a quoted attribute of an HTML or SVG element. What is not UTF-8 is replaced,
/// since an SVG file with one such byte is not shown at all.
std::string escaped(std::string_view text);

/// A whole HTML page around the markup of `body`. It may run no script and load nothing.
std::string html_page(std::string_view title, std::string_view style, std::string_view body);

/// As one word for the shell.
std::string shell_word(const std::string& text);

/// "1 row" or "2 rows".
std::string count_text(std::uint64_t count, const char* one, const char* several);
/// Such as "35 ms", "4.2 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);
/// Such as "512 B" or "1.5 GB".
std::string bytes_text(double bytes);
/// Local time, such as "2026-03-01 14:05:09".
std::string time_text(double seconds_since_1970);

/// "while loading", "in superstep 7" or "while writing the output", for an event's fields.
std::string place_text(std::string_view phase, std::uint64_t superstep);

/// The name of the event on a line of the stream, without parsing the rest.
std::string_view event_name(std::string_view line);

}  // namespace understudy::engine
