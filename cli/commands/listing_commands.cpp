// The `runs`, `status` and `import` commands, which show and add registry entries.

#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/options/values.hpp"
#include "cli/output/run_texts.hpp"
#include "reports/text.hpp"
#include "runs/registry/named_inputs.hpp"
#include "runs/registry/run_lookup.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::uint32_t kDefaultRunLimit = 20;
constexpr std::size_t kMostNamed = 16;
constexpr double kStaleSampleSeconds = 5;

// Null until the run has stored its first status sample.
Json live_part(const RunEntry& run) {
  const Json sample = Json::parse(status_sample_of(run), nullptr, false);
  if (!sample.is_object()) return {};
  const double age = std::max(0.0, seconds_since_1970() - sample.at("time").get<double>());
  Json live{{"seconds_ago", age},
            {"phase", sample.at("phase")},
            {"superstep", sample.at("superstep")},
            {"waiting_for", Json::array()},
            {"workers", Json::array()}};
  for (const Json& worker : sample.at("workers")) {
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
  if (const double age = live.at("seconds_ago"); age > kStaleSampleSeconds) {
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
       "Lists runs, newest first",
       {{"--name", "NAME", "List only runs with this name"},
        {"--limit", "N", "List at most N runs (default: 20, plus all that use disk space)"},
        json_option()}},
      words);
  if (!arguments) return 0;
  const auto limit = given_count(*arguments, "--limit", 1, INT32_MAX);
  const std::string name = arguments->last("--name").value_or("");
  std::vector<RunEntry> runs = list_runs(limit.value_or(kDefaultRunLimit), name);
  // Without --limit, older runs that still use disk space are listed too.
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
                     "Shows a run (default: the newest running one, or else the newest)",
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
                                        "Registers a file as @NAME, without copying it",
                                        {{"FILE", "FILE", "A file, or a folder of part files"},
                                         {"--name", "NAME", "The name to use in @NAME"},
                                         json_option()}},
                                       words);
  if (!arguments) return 0;
  const auto file = arguments->last("FILE");
  const auto name = arguments->last("--name");
  if (!file || !name) throw InputError("use '" + command + " FILE --name NAME'");
  const RunEntry entry = import_file(*file, *name);
  std::cout << (arguments->flag("--json")
                    ? json_text(json_of(entry))
                    : harmless("@" + *name + " stands for " + entry.outputs.at("") + "\n"));
  return 0;
}

}  // namespace understudy::engine
