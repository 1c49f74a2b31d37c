#include "reports/live_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/gauges.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kClear = "\033[K";
constexpr std::size_t kRateWindow = 40;

const char* colour_of(std::string_view lines) {
  if (lines.starts_with("understudy: error")) return "31";
  if (lines.starts_with("understudy: warning") || lines.starts_with("understudy: stopped"))
    return "33";
  if (lines.starts_with("understudy: done") || lines.starts_with("understudy: recovered"))
    return "32";
  return nullptr;
}

std::string failures_text(const Json& workers) {
  std::string text;
  for (const char* state : {"failed", "recovering", "rolling back"}) {
    const auto count =
        std::ranges::count_if(workers, [&](const Json& one) { return one.at("state") == state; });
    if (count != 0) text += fmt::format(", {} {}", count_text(count, "worker", "workers"), state);
  }
  return text;
}

}  // namespace

void LiveLine::add(std::string_view line) {
  const std::string_view name = event_name(line);
  if (name == "pulse") {
    show(describe(Json::parse(line)));
  } else if (name == "run_started") {
    const Json event = Json::parse(line);
    const Json expected = event.value("expected_supersteps", Json());
    expected_supersteps_ = expected.is_null() ? 0 : expected.get<std::uint64_t>();
    shares_terminal_ = event.at("output").is_null() || event.at("output") == "-";
    show("loading");
  } else if (name == "writing") {
    show(shares_terminal_ ? "" : "writing the output");
  } else if (name == "run_ended") {
    show("");
  }
}

std::string LiveLine::describe(const Json& sample) {
  const double elapsed = sample.at("elapsed");
  const std::uint64_t superstep = sample.at("superstep");
  std::string text = sample.at("phase") == "load" ? "loading" : "writing the output";
  if (sample.at("phase") == "finish" && shares_terminal_) return "";
  if (sample.at("phase") == "compute") {
    const bool bounded = superstep < expected_supersteps_;
    text = fmt::format("superstep {}{}{}", superstep,
                       bounded ? fmt::format(" of {}", expected_supersteps_) : "",
                       pace({elapsed, superstep}));
  }
  return fmt::format("[{}] {}{}{}", duration_text(elapsed), text, gauges_text(sample),
                     failures_text(sample.at("workers")));
}

std::string LiveLine::pace(Moment now) {
  if (!recent_.empty() && now.superstep < recent_.back().superstep) recent_.clear();
  if (recent_.empty() || now.superstep > recent_.back().superstep) recent_.push_back(now);
  if (recent_.size() > kRateWindow) recent_.pop_front();
  if (recent_.size() < 2) return "";
  const double each = (recent_.back().elapsed - recent_.front().elapsed) /
                      static_cast<double>(recent_.back().superstep - recent_.front().superstep);
  std::string text = each < 0.5 ? fmt::format(", {:.0f} a second", 1 / each)
                                : fmt::format(", {} each", duration_text(each));
  if (now.superstep >= expected_supersteps_) return text;
  const double left = each * static_cast<double>(expected_supersteps_ - now.superstep);
  return text + ", " + duration_text(left) + " left";
}

void LiveLine::show(std::string text) {
  if (text == text_) return;
  text_ = std::move(text);
  terminal_.write(kClear + drawn());
}

// The cursor rests at the start of the line, where whatever a job prints can overwrite it.
std::string LiveLine::drawn() const {
  if (text_.empty()) return "";
  const std::string text = text_.substr(0, terminal_.columns() - 1);
  return (terminal_.colour ? "\033[1m" + text + "\033[0m" : text) + "\r";
}

void LiveLine::print(const std::string& lines) const {
  const char* colour = terminal_.colour ? colour_of(lines) : nullptr;
  terminal_.write(kClear +
                  (colour != nullptr ? fmt::format("\033[{}m{}\033[0m", colour, lines) : lines) +
                  drawn());
}

}  // namespace understudy::engine
