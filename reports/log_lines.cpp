#include "reports/log_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/text.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

std::string field(const Json& event, const char* key) {
  const Json value = event.value(key, Json());
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

std::string unless_empty(const char* lead, const std::string& text) {
  return text.empty() ? "" : lead + text;
}

std::string of_worker(const std::string& name, const Json& event) {
  const std::string who =
      "worker " + field(event, "worker") + unless_empty(", attempt ", field(event, "attempt"));
  if (name == "worker_started") {
    return fmt::format("{}: started on {}, pid {}, {}", who, field(event, "node"),
                       field(event, "pid"), field(event, "device"));
  }
  if (name == "worker_failed") {
    return fmt::format("{}: failed {}: {}{}", who,
                       place_text(field(event, "phase"), event.at("superstep")),
                       field(event, "cause"), unless_empty("\n", field(event, "stack_trace")));
  }
  if (name == "worker_dropped") return who + ": dropped: " + field(event, "cause");
  return who + ": " + name.substr(name.find('_') + 1);
}

std::string text_of(const std::string& name, const Json& event) {
  if (name.starts_with("worker_")) return of_worker(name, event);
  if (name == "note") return field(event, "text");
  if (name == "warning") return "warning: " + field(event, "text");
  if (name == "run_started") {
    return fmt::format("{} started on {}{}", field(event, "job"),
                       count_text(event.at("workers"), "worker", "workers"),
                       unless_empty(", from superstep ", field(event, "resumed_from")));
  }
  if (name == "checkpoint_committed") {
    return fmt::format("checkpoint of superstep {}, {}", field(event, "superstep"),
                       bytes_text(event.at("bytes")));
  }
  if (name == "snapshot_published") return "snapshot " + field(event, "path");
  if (name == "recovery_ended") {
    return fmt::format("{} recovery of workers {} in {}, over {}", field(event, "kind"),
                       field(event, "workers"), duration_text(event.at("seconds")),
                       count_text(event.at("replayed"), "superstep", "supersteps"));
  }
  if (name == "node_joined") return field(event, "node") + " joined";
  if (name == "node_lost") return field(event, "node") + " left: " + field(event, "cause");
  if (name == "rebalanced") {
    return rebalance_text(event.at("workers").size(), event.at("superstep"), event.at("seconds"));
  }
  if (name == "writing")
    return "writing the output after " +
           count_text(event.at("supersteps"), "superstep", "supersteps");
  if (name != "run_ended") return name;
  return field(event, "status") +
         unless_empty(": ", field(event, "error") + field(event, "skipped_because")) +
         unless_empty(", with the output of run ", field(event, "cached_from"));
}

}  // namespace

bool is_logged(const std::string& line, std::optional<std::uint32_t> worker) {
  const std::string_view name = event_name(line);
  if (name.empty() || name == "timings" || name == "gauges" || name == "root_traffic" ||
      !Json::accept(line))
    return false;
  if (!worker || name.starts_with("run_")) return true;
  const Json event = Json::parse(line);
  const Json workers = event.value("workers", Json::array());
  return event.value("worker", Json()) == *worker ||
         std::count(workers.begin(), workers.end(), *worker) != 0;
}

std::string log_text(const std::string& line) {
  const Json event = Json::parse(line);
  const double time = event.at("time");
  std::string text = harmless(text_of(field(event, "event"), event));
  if (!text.ends_with('\n')) text += '\n';
  return fmt::format("{}.{:03} {}", time_text(time), static_cast<int>(std::fmod(time, 1) * 1000),
                     text);
}

}  // namespace understudy::engine
