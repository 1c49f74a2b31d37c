// Formats a run's stored events as a readable log, for `logs` and `report`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace understudy::engine {

/// Whether an event belongs in the log of the run, or of one `worker`. A truncated line does not.
bool is_logged(const std::string& line, std::optional<std::uint32_t> worker);

/// The event as a timestamped line of text, including the newline.
std::string log_text(const std::string& line);

}  // namespace understudy::engine
