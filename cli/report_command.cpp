#include <fmt/core.h>

#include <deque>

#include "cli/commands.hpp"
#include "cli/run_texts.hpp"
#include "cli/values.hpp"
#include "cli/whole_file.hpp"
#include "reports/log_lines.hpp"
#include "reports/page.hpp"
#include "reports/perfetto.hpp"
#include "runs/known_run.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostLogLines = 200;

void publish(ResultTarget& target, const std::string& text) {
  write_whole(target, [&](const ByteSink& sink) { sink(text); }, {});
}

// The run's own inputs and outputs must not be lost to a slip of the hand.
JobDescription files_of(const RunEntry& run, const std::string& target) {
  for (const auto& [name, path] : run.outputs) {
    if (same_regular_file(target, path))
      throw InputError("the report cannot go to " + target + ": it is an output of the run");
  }
  return {.stamps = run.fingerprints};
}

}  // namespace

int report_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Writes one HTML page on a run, live, ended or failed",
       {run_option(),
        {"-o", "FILE", "The page (default: standard output, unless --trace is given)", "Options"},
        {"--trace", "FILE", "The same timeline, for Perfetto", "Options"}}},
      words);
  if (!arguments) return 0;
  const RunEntry run = run_to_show(*arguments);
  Timeline timeline;
  std::deque<std::string> log;
  std::size_t left_out = 0;
  read_events(run, [&](const std::string& line) {
    timeline.add(line);
    if (is_logged(line, std::nullopt)) log.push_back(line);
    for (; log.size() > kMostLogLines; ++left_out) log.pop_front();
  });

  const std::string trace = path(*arguments, "--trace");
  const std::string page = path(*arguments, "-o");
  if (!trace.empty()) {
    if (same_regular_file(trace, page))
      throw InputError("-o and --trace cannot both go to " + page);
    ResultTarget target(trace, files_of(run, trace));
    publish(target, perfetto_trace(timeline, run.job));
    if (page.empty()) return 0;
  }
  PageHead head{.title = run.job + " " + (run.name.empty() ? run.id : run.name),
                .state = run.state(),
                .message = run.launches.back().message,
                .facts = facts_of(run)};
  if (left_out != 0)
    head.log = fmt::format("The command 'logs {}' also has the {} lines before these.\n", run.id,
                           left_out);
  for (const std::string& line : log) head.log += log_text(line);
  ResultTarget target(page, files_of(run, page));
  publish(target, page_of(head, timeline));
  return 0;
}

}  // namespace understudy::engine
