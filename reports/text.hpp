// Formats numbers, times and untrusted text for display.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/words.hpp"

namespace understudy::engine {

/// Escapes control characters other than tab and newline, so that the text is safe for a terminal.
std::string harmless(std::string_view text);

/// Such as "35 ms", "4.2 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);
/// Such as "512 B" or "1.5 GB".
std::string bytes_text(double bytes);
/// Local time, such as "2026-03-01 14:05:09".
std::string time_text(double seconds_since_1970);

/// "while loading", "in superstep 7" or "while writing the output", for an event's fields.
std::string place_text(std::string_view phase, std::uint64_t superstep);

/// What a `rebalanced` event says.
std::string rebalance_text(std::size_t workers, std::uint64_t superstep, double seconds);

/// The name of the event on a line of the stream, without parsing the rest.
std::string_view event_name(std::string_view line);

}  // namespace understudy::engine
