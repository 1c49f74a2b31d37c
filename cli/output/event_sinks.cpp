#include "cli/output/event_sinks.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/environment.hpp"
#include "base/files/paths.hpp"
#include "cli/options/values.hpp"
#include "cli/output/printer.hpp"
#include "reports/perfetto.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

std::size_t terminal_columns() {
  constexpr std::size_t kDefault = 80;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col
                                                                            : kDefault;
}

// A run in the background shows no live line, which would overwrite the shell's prompt.
std::optional<LiveLine> live_line(const Arguments& arguments, const Console& console) {
  const std::string kind = variable("TERM");
  if (!console.is_standard_error || arguments.flag("--quiet") || arguments.flag("--silent") ||
      kind.empty() || kind == "dumb" || ::tcgetpgrp(STDERR_FILENO) != ::getpgrp()) {
    return std::nullopt;
  }
  return LiveLine({[&writer = console.writer](const std::string& text) { writer.write(text); },
                   terminal_columns, variable("NO_COLOR").empty()});
}

}  // namespace

EventSinks::EventSinks(const Arguments& arguments, const Console& console)
    : console_(console.writer),
      live_(live_line(arguments, console)),
      progress_(
          [this, silent = arguments.flag("--silent")](const std::string& lines) {
            if (!silent) live_ ? live_->print(lines) : console_.write(lines);
          },
          {arguments.flag("--quiet"), live_.has_value(), console.program, arguments.flag("--fresh"),
           console.by_resume}) {
  using enum SideFile::Earlier;
  if (const auto path = arguments.last("--events"))
    events_file_ = SideFile::open(*path, console.appends_events ? kKeep : kDiscard);
  if (const auto path = arguments.last("--report")) report_file_ = SideFile::open(*path, kDiscard);
  if (const auto path = arguments.last("--trace")) trace_file_ = SideFile::open(*path, kDiscard);
  // If the root is killed, this initial report is what remains.
  if (report_file_ && report_file_->rewritable()) {
    report_file_->rewrite(report());
    // Or it could arrive after the final report of a root that has taken over.
    report_file_->drain({});
  }
}

std::string EventSinks::serve_metrics(const std::string& address) {
  const bool is_port =
      !address.empty() && address.find_first_not_of("0123456789") == std::string::npos;
  std::optional<HostPort> place = parse_address(is_port ? ":" + address : address);
  if (!place) OptionText{"--metrics", address}.refuse("a port, or an address such as 0.0.0.0:9464");
  if (place->host.empty()) place->host = kLoopback;
  try {
    place->host = resolve(*place).at(0).name().host;
  } catch (const std::runtime_error& error) {
    throw InputError(std::string("--metrics: ") + error.what());
  }
  place->port = metrics_.emplace(place->text()).port();
  return "http://" + place->text() + "/metrics";
}

void EventSinks::add(const std::string& line) {
  if (live_) live_->add(line);
  if (metrics_) metrics_->add(line);
  if (trace_file_) timeline_.add(line);
  if (const std::string_view name = event_name(line); name == "pulse" || name == "timings") return;
  if (events_file_) events_file_->append(line + "\n");
  report_.add(line);
  progress_.add(line);
}

void EventSinks::close_files() {
  for (auto* file : {&events_file_, &report_file_, &trace_file_}) file->reset();
}

void EventSinks::flush() {
  const auto in_a_hurry = [] { return true; };
  if (events_file_) events_file_->drain(in_a_hurry);
  console_.drain(in_a_hurry);
}

void EventSinks::drain(const std::function<bool()>& in_a_hurry) {
  for (auto* file : {&events_file_, &report_file_, &trace_file_}) {
    if (!*file || (*file)->drain(in_a_hurry)) continue;
    say_without_waiting(
        "warning: the end of " + (*file)->name() + " is left out, since " +
        (is_url((*file)->name()) ? "its store does not answer" : "it was not being read"));
  }
  console_.drain(in_a_hurry);
  if (&console_ != &standard_error()) standard_error().drain(in_a_hurry);
}

void EventSinks::finish(const std::string& job) {
  if (report_file_) report_file_->rewrite(report());
  if (trace_file_) trace_file_->rewrite(perfetto_trace(timeline_, job));
}

}  // namespace understudy::engine
