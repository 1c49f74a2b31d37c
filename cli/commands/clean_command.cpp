#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/printer.hpp"
#include "cli/output/run_texts.hpp"
#include "reports/text.hpp"
#include "runs/directory/clean.hpp"
#include "runs/registry/run_lookup.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

std::vector<RunEntry> chosen_runs(const Arguments& arguments) {
  const bool all = arguments.flag("--all");
  if (const auto named = arguments.last("RUN")) {
    if (all) throw InputError("use RUN or --all, not both");
    const RunEntry run = find_run(*named, has_begun);
    if (run.state() == "running") throw InputError("run " + run.id + " is live; stop it first");
    return {run};
  }
  std::vector<RunEntry> runs = list_runs(INT32_MAX);
  if (all) std::ranges::copy(stray_runs(runs), std::back_inserter(runs));
  std::erase_if(runs, [&](const RunEntry& run) {
    const bool failed = run.state() == "failed" || run.state() == "interrupted";
    return run.state() == "running" || !(all || failed) ||
           (run.run_dir.empty() && !arguments.flag("--forget"));
  });
  return runs;
}

}  // namespace

int clean_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Removes the checkpoints and logs of one run, or of all failed and interrupted runs",
       {run_option(),
        {"--all", "", "Clean every run that is not running, including stopped runs"},
        {"--forget", "", "Also remove the runs from the registry; their outputs are kept"},
        {"--dry-run", "", "Only list the runs that would be cleaned"},
        json_option()}},
      words);
  if (!arguments) return 0;
  const bool dry = arguments->flag("--dry-run");
  const bool as_json = arguments->flag("--json");
  Json list = Json::array();
  int status = 0;
  for (const RunEntry& run : chosen_runs(*arguments)) {
    const std::string which = run.id.empty() ? "an unregistered run" : "run " + run.id;
    try {
      const std::uint64_t bytes = dry ? 0 : clean_run(run);
      if (!dry && arguments->flag("--forget")) forget_run(run);
      list.push_back({{"id", run.id},
                      {"state", run.state()},
                      {"run_dir", run.run_dir},
                      {"freed_bytes", bytes}});
      if (as_json) continue;
      std::cout << harmless(fmt::format("{} {} ({}){}{}\n", dry ? "would clean" : "cleaned", which,
                                        run.state(),
                                        run.run_dir.empty() ? "" : " in " + run.run_dir,
                                        dry ? "" : ": " + bytes_text(static_cast<double>(bytes))));
    } catch (const std::runtime_error& error) {
      say(fmt::format("warning: {} was not cleaned: {}", which, error.what()));
      status = 1;
    }
  }
  if (as_json) std::cout << json_text(list);
  if (!as_json && list.empty() && status == 0) std::cout << "there is nothing to clean\n";
  return status;
}

}  // namespace understudy::engine
