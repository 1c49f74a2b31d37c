#include <fmt/core.h>

#include <deque>

#include "cli/commands/commands.hpp"
#include "cli/options/values.hpp"
#include "cli/output/run_texts.hpp"
#include "cli/output/whole_file.hpp"
#include "reports/log_lines.hpp"
#include "reports/page.hpp"
#include "reports/perfetto.hpp"
#include "runs/registry/run_lookup.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostLogLines = 200;

// A mistyped target must not overwrite the run's own inputs or outputs.
void publish(const RunEntry& run, const std::string& target, const std::string& text) {
  for (const auto& [name, path] : run.outputs) {
    if (same_regular_file(target, path))
      throw InputError("the report cannot go to " + target + ": it is an output of the run");
  }
  ResultTarget file(target, {.stamps = run.fingerprints});
  write_whole(file, [&](const ByteSink& sink) { sink(text); }, {});
}

}  // namespace

int report_command(const std::string& command, Words words) {
  const auto arguments = parse_or_help(
      {command,
       "Writes an HTML report on a running or finished run",
       {run_option(),
        {"-o", "FILE", "Where to write the page (default: standard output; none with --trace)"},
        {"--trace", "FILE", "Write the timeline as a Perfetto trace"}}},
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
    publish(run, trace, perfetto_trace(timeline, run.job));
    if (page.empty()) return 0;
  }
  PageHead head{.title = run.job + " " + (run.name.empty() ? run.id : run.name),
                .state = run.state(),
                .message = run.launches.back().message,
                .facts = facts_of(run)};
  if (left_out != 0)
    head.log = fmt::format("Run 'logs {}' to see the {} lines before these.\n", run.id, left_out);
  for (const std::string& line : log) head.log += log_text(line);
  publish(run, page, page_of(head, timeline));
  return 0;
}

}  // namespace understudy::engine
