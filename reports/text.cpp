#include "reports/text.hpp"

#include <fmt/chrono.h>

#include <array>
#include <cmath>

namespace understudy::engine {

std::string harmless(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto code = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are control characters on some terminals too.
    if (code == 0xc2 && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++at]));
    } else if ((code < 0x20 && code != '\n' && code != '\t') || code == 0x7f) {
      result += fmt::format("\\x{:02x}", code);
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 1 : 0);
  if (seconds < 59.95) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 1);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string bytes_text(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit != 0 && bytes < 9.95 ? 1 : 0, kUnits.at(unit));
}

std::string time_text(double seconds_since_1970) {
  return fmt::format("{:%F %T}", fmt::localtime(static_cast<std::time_t>(seconds_since_1970)));
}

std::string place_text(std::string_view phase, std::uint64_t superstep) {
  if (phase == "compute") return fmt::format("in superstep {}", superstep);
  return phase == "load" ? "while loading" : "while writing the output";
}

// Only numbers come before the "event" key, so the first match is the right one.
std::string rebalance_text(std::size_t workers, std::uint64_t superstep, double seconds) {
  return fmt::format("moved {} to other hosts before superstep {}, in {}",
                     count_text(workers, "worker", "workers"), superstep, duration_text(seconds));
}

std::string_view event_name(std::string_view line) {
  constexpr std::string_view kKey = R"("event":")";
  const std::size_t key = line.find(kKey);
  if (key == std::string_view::npos) return {};
  line.remove_prefix(key + kKey.size());
  return line.substr(0, line.find('"'));
}

}  // namespace understudy::engine
