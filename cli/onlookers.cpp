#include "cli/onlookers.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/printer.hpp"
#include "cli/values.hpp"
#include "reports/perfetto.hpp"
#include "reports/text.hpp"
#include "runs/environment.hpp"

namespace understudy::engine {
namespace {

std::size_t terminal_columns() {
  constexpr std::size_t kUsual = 80;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : kUsual;
}

// A run in the background leaves the line to the shell.
std::optional<LiveLine> live_line(const Arguments& arguments, const Screen& screen) {
  const std::string kind = variable("TERM");
  if (!screen.is_standard_error || arguments.flag("--quiet") || kind.empty() || kind == "dumb" ||
      ::tcgetpgrp(STDERR_FILENO) != ::getpgrp()) {
    return std::nullopt;
  }
  return LiveLine({[&writer = screen.writer](const std::string& text) { writer.write(text); },
                   terminal_columns, variable("NO_COLOR").empty()});
}

}  // namespace

Onlookers::Onlookers(const Arguments& arguments, const Screen& screen)
    : screen_(screen.writer),
      live_(live_line(arguments, screen)),
      progress_(
          [this](const std::string& lines) { live_ ? live_->print(lines) : screen_.write(lines); },
          {arguments.flag("--quiet"), live_.has_value(), screen.program, arguments.flag("--fresh"),
           screen.by_resume}) {
  if (const auto path = arguments.last("--events")) events_file_.emplace(*path);
  if (const auto path = arguments.last("--report")) report_file_.emplace(*path);
  if (const auto path = arguments.last("--trace")) trace_file_.emplace(*path);
  // This is what a root that is killed leaves.
  if (report_file_ && report_file_->rewritable()) report_file_->rewrite(report());
}

std::string Onlookers::serve_metrics(const std::string& address) {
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

void Onlookers::add(const std::string& line) {
  if (live_) live_->add(line);
  if (metrics_) metrics_->add(line);
  if (trace_file_) timeline_.add(line);
  if (const std::string_view name = event_name(line); name == "pulse" || name == "timings") return;
  if (events_file_) events_file_->append(line + "\n");
  report_.add(line);
  progress_.add(line);
}

void Onlookers::close_files() {
  for (auto* file : {&events_file_, &report_file_, &trace_file_}) file->reset();
}

void Onlookers::flush() {
  const auto in_a_hurry = [] { return true; };
  if (events_file_) events_file_->drain(in_a_hurry);
  screen_.drain(in_a_hurry);
}

void Onlookers::drain(const std::function<bool()>& in_a_hurry) {
  for (auto* file : {&events_file_, &report_file_, &trace_file_}) {
    if (!*file || (*file)->drain(in_a_hurry)) continue;
    say_without_waiting("warning: the end of " + (*file)->name() +
                        " is left out, since it was not being read");
  }
  screen_.drain(in_a_hurry);
  if (&screen_ != &standard_error()) standard_error().drain(in_a_hurry);
}

void Onlookers::finish(const std::string& job) {
  if (report_file_) report_file_->rewrite(report());
  if (trace_file_) trace_file_->rewrite(perfetto_trace(timeline_, job));
}

}  // namespace understudy::engine
