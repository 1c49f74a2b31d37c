// `runs`, `status` and `import`: the entries of the registry.

#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/run_texts.hpp"
#include "cli/values.hpp"
#include "reports/text.hpp"
#include "runs/known_run.hpp"
#include "runs/names.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::int64_t kUsualCount = 20;
constexpr std::size_t kMostNamed = 16;
constexpr double kStalePulseSeconds = 5;

// Null until the run's first pulse.
Json live_part(const RunEntry& run) {
  const Json pulse = Json::parse(pulse_of(run), nullptr, false);
  if (!pulse.is_object()) return {};
  const double age = std::max(0.0, seconds_since_1970() - pulse.at("time").get<double>());
  Json live{{"seconds_ago", age},
            {"phase", pulse.at("phase")},
            {"superstep", pulse.at("superstep")},
            {"waiting_for", Json::array()},
            {"workers", Json::array()}};
  for (const Json& worker : pulse.at("workers")) {
    const std::size_t number = live["workers"].size();
    if (worker.at("awaited")) live["waiting_for"].push_back(number);
    live["workers"].push_back({{"worker", number},
                               {"state", worker.at("state")},
                               {"attempt", worker.at("attempt")},
                               {"superstep", worker.at("superstep")},
                               {"heartbeat_seconds_ago", worker.at("heartbeat_seconds_ago")},
                               {"process_bytes", worker.at("figures").at("process_bytes")}});
  }
  return live;
}

std::string text_of_live(const Json& live) {
  std::string text =
      "\nIt is " + place_text(live.at("phase").get<std::string>(), live.at("superstep"));
  if (live.at("phase") != "compute") text.replace(text.find("while "), 6, "");
  std::vector<std::size_t> awaited = live.at("waiting_for");
  if (const std::size_t count = awaited.size(); count != 0) {
    awaited.resize(std::min(count, kMostNamed));
    text += fmt::format("; the barrier is waiting for worker{} {}{}", count == 1 ? "" : "s",
                        fmt::join(awaited, ", "), count > kMostNamed ? " and more" : "");
  }
  if (const double age = live.at("seconds_ago"); age > kStalePulseSeconds) {
    text += ". That was " + duration_text(age) + " ago, and its root has been silent since";
  }
  Rows rows{{"WORKER", "STATE", "ATTEMPT", "SUPERSTEP", "HEARTBEAT", "PROCESS MEMORY"}};
  for (const Json& worker : live.at("workers")) {
    const Json& beat = worker.at("heartbeat_seconds_ago");
    rows.push_back({worker.at("worker").dump(), worker.at("state"), worker.at("attempt").dump(),
                    worker.at("superstep").dump(),
                    beat.is_null() ? "none yet" : fmt::format("{:.1f} s ago", beat.get<double>()),
                    bytes_text(worker.at("process_bytes"))});
  }
  return text + ".\n\n" + table_text(rows);
}

}  // namespace

int runs_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Lists runs, the last one started first",
       {{"--name", "NAME", "Only those with this name", "Options"},
        {"--limit", "N", "At most this many (default: 20, and all that keep files)", "Options"},
        json_option()}},
      words);
  if (!arguments) return 0;
  const auto limit = given(*arguments, "--limit");
  const std::string name = arguments->last("--name").value_or("");
  std::vector<RunEntry> runs =
      list_runs(limit ? static_cast<std::int64_t>(limit->count(1, INT32_MAX)) : kUsualCount, name);
  // What takes up disk space must not drop out of sight.
  for (RunEntry& run : limit ? std::vector<RunEntry>() : runs_that_keep_files()) {
    const bool is_listed = std::ranges::count(runs, run.id, &RunEntry::id) != 0;
    if (!is_listed && (name.empty() || run.name == name)) runs.push_back(std::move(run));
  }
  Json list = Json::array();
  Rows rows{{"RUN", "NAME", "JOB", "STATE", "STARTED", "TIME", "SUPERSTEPS", "KEPT"}};
  for (const RunEntry& run : runs) {
    list.push_back(json_of(run));
    rows.push_back({run.id, run.name, run.job,
                    run.state() + (run.cached_from.empty() ? "" : " (cached)"),
                    time_text(run.launches.front().started),
                    seconds_of(run) == 0 ? "" : duration_text(seconds_of(run)),
                    run.supersteps == 0 ? "" : std::to_string(run.supersteps), kept_text(run)});
  }
  std::cout << (arguments->flag("--json") ? json_text(list) : table_text(rows));
  return 0;
}

int status_command(const std::string& command, Words words) {
  const auto arguments =
      parse_or_help({command,
                     "Shows a run: by default the newest that is live, or else the newest",
                     {run_option(), json_option()}},
                    words);
  if (!arguments) return 0;
  const RunEntry run = run_to_show(*arguments);
  const Json live = live_part(run);
  if (arguments->flag("--json")) {
    Json status = json_of(run);
    status["live"] = live;
    std::cout << json_text(status);
    return 0;
  }
  Rows rows;
  for (const auto& [name, value] : facts_of(run)) rows.push_back({name, value});
  std::cout << table_text(rows) << (live.is_null() ? "" : text_of_live(live));
  return 0;
}

int import_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help({command,
                                        "Lets @NAME stand for a file, as it is now and where it is",
                                        {{"FILE", "FILE", "A file, or a folder of part files"},
                                         {"--name", "NAME", "Its name", "Options"},
                                         json_option()}},
                                       words);
  if (!arguments) return 0;
  const auto file = arguments->last("FILE");
  const auto name = arguments->last("--name");
  if (!file || !name) throw InputError("give '" + command + " FILE --name NAME'");
  const RunEntry entry = import_file(*file, *name);
  std::cout << (arguments->flag("--json")
                    ? json_text(json_of(entry))
                    : harmless("@" + *name + " stands for " + entry.outputs.at("") + "\n"));
  return 0;
}

}  // namespace understudy::engine
