#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "cli/commands/commands.hpp"
#include "cli/options/values.hpp"
#include "cli/output/run_texts.hpp"
#include "reports/log_lines.hpp"
#include "reports/text.hpp"
#include "runs/launch/worker_layout.hpp"
#include "runs/registry/run_lookup.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

// Adds the process of `worker`, or of every worker. The process count may differ between launches.
void add_processes(const Json& start, std::optional<std::uint32_t> worker,
                   std::set<std::uint32_t>& processes) {
  const std::uint32_t workers = start.at("workers");
  if (worker >= workers) {
    throw InputError(fmt::format("--worker {} does not exist: the run has workers 0 to {}", *worker,
                                 workers - 1));
  }
  for (std::uint32_t one = worker.value_or(0); one <= worker.value_or(workers - 1); ++one) {
    processes.insert(process_of_worker(one, workers, start.at("processes")));
  }
}

void show_output(const RunEntry& run, std::uint32_t process, bool as_json) {
  read_output(run, process, [&, first = true](const std::string& line) mutable {
    if (as_json) {
      std::cout << Json{{"event", "output"}, {"process", process}, {"text", line}}.dump(
                       -1, ' ', false, Json::error_handler_t::replace)
                << '\n';
      return;
    }
    if (std::exchange(first, false)) std::cout << "\nWhat process " << process << " printed:\n";
    std::cout << harmless(line) << '\n';
  });
}

}  // namespace

int logs_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Shows what happened in a run, and what its worker processes printed",
       {run_option(), {"--worker", "W", "Show only this worker and its process"}, json_option()}},
      words);
  if (!arguments) return 0;
  const auto worker = given_count(*arguments, "--worker", 0, kMaxWorkers - 1);
  const bool as_json = arguments->flag("--json");
  const RunEntry run = run_to_show(*arguments);

  std::set<std::uint32_t> processes;
  read_events(run, [&](const std::string& line) {
    if (!is_logged(line, worker)) return;
    if (event_name(line) == "run_started") add_processes(Json::parse(line), worker, processes);
    std::cout << (as_json ? line + "\n" : log_text(line));
  });
  for (const std::uint32_t process : processes) show_output(run, process, as_json);
  return 0;
}

}  // namespace understudy::engine
