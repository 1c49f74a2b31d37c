// A run's stored events as a log for people.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace understudy::engine {

/// Whether a line of the event stream belongs in the log: in that of the run, or of one `worker`.
/// One that is cut off does not.
bool is_logged(const std::string& line, std::optional<std::uint32_t> worker);

/// Such a line as text with its time, and with its line end.
std::string log_text(const std::string& line);

}  // namespace understudy::engine
