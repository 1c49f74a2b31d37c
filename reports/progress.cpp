#include "reports/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "reports/gauges.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;
using Workers = std::vector<std::uint32_t>;

constexpr double kSecondsBetweenProgressLines = 10;
constexpr std::size_t kMaxWorkersNamed = 8;

std::string text_at(const Json& event, const char* key) { return event.at(key); }
std::uint64_t number_at(const Json& event, const char* key) { return event.at(key); }

// Empty if it is null or absent.
std::string optional_text(const Json& event, const char* key) {
  return event.contains(key) && event.at(key).is_string() ? text_at(event, key) : "";
}

std::string listed(std::span<const std::uint32_t> workers) {
  if (workers.size() == 1) return std::to_string(workers[0]);
  if (workers.size() > kMaxWorkersNamed) {
    return fmt::format("{} and {} more", fmt::join(workers.first(kMaxWorkersNamed), ", "),
                       workers.size() - kMaxWorkersNamed);
  }
  return fmt::format("{} and {}", fmt::join(workers.first(workers.size() - 1), ", "),
                     workers.back());
}

std::string named(const Workers& workers) {
  return (workers.size() == 1 ? "worker " : "workers ") + listed(workers);
}

std::string what_happened(const Json& failure) {
  const std::string place = place_text(text_at(failure, "phase"), number_at(failure, "superstep"));
  const std::string cause = text_at(failure, "cause");
  if (cause.starts_with("killed by")) return cause + " " + place;
  return fmt::format("failed {}: {}", place, cause);
}

std::string figures_of(const Json& result) {
  std::vector<std::string> figures;
  for (const auto& [name, value] : result.items()) figures.push_back(name + " " + value.dump());
  return fmt::to_string(fmt::join(figures, ", "));
}

// These events can still arrive after a failure, so they do not show that the run continues.
bool is_late_event(const std::string& name, const Json& event) {
  if (name == "worker_changed") return event.at("state") == "failed";
  return name == "checkpoint_committed" || name == "snapshot_published" ||
         name == "worker_finished" || name == "root_traffic" || name == "gauges";
}

}  // namespace

void ProgressPrinter::add(std::string_view line) {
  const Json event = Json::parse(line);
  const std::string name = text_at(event, "event");
  if (name == "worker_failed") return on_failure(event);
  if (is_late_event(name, event)) return;
  // The final error already describes the failure that ended the run.
  if (name == "run_ended" && !event.at("error").is_null()) pending_failure_.reset();
  print_failure();

  if (name == "run_started") on_start(event);
  if (name == "pulse") gauges_ = gauges_text(event);
  // A long superstep has no event of its own while its gauges change.
  if (name == "superstep" || (name == "pulse" && !gauges_.empty())) on_superstep(event);
  if (name == "writing") supersteps_ = number_at(event, "supersteps");
  if (name == "recovery_ended") on_recovery(event);
  if (name == "node_joined") {
    inform(text_at(event, "node") + " has joined" + (event.at("spare") ? " as a spare" : ""));
  }
  if (name == "node_lost") inform(text_at(event, "node") + " has left: " + text_at(event, "cause"));
  if (name == "rebalanced") {
    inform(rebalance_text(event.at("workers").size(), event.at("superstep"), event.at("seconds")));
  }
  if (name == "note") inform(text_at(event, "text"));
  if (name == "warning") alert("warning: " + text_at(event, "text"));
  if (name == "worker_dropped") {
    alert(fmt::format("warning: continuing without worker {}: {}", number_at(event, "worker"),
                      text_at(event, "cause")));
  }
  if (name == "run_ended") on_end(event);
}

void ProgressPrinter::on_start(const Json& event) {
  workers_ = event.at("workers");
  output_ = event.at("output").is_null() ? "standard output" : text_at(event, "output");
  const std::uint64_t processes = number_at(event, "processes");
  const std::string id = optional_text(event, "id");
  expected_supersteps_ = event.value("expected_supersteps", Json()).is_null()
                             ? 0
                             : number_at(event, "expected_supersteps");
  inform(fmt::format(
      "running {} on {} in {}{}", text_at(event, "job"), count_text(workers_, "worker", "workers"),
      processes == 0 ? "this process" : count_text(processes, "process", "processes"),
      id.empty() ? "" : ", as run " + id));
  if (const Json address = event.value("address", Json()); !address.is_null()) {
    inform(fmt::format("starting on {}; nodes join at {}",
                       count_text(number_at(event, "nodes"), "host", "hosts"),
                       address.get<std::string>()));
  }
  if (!event.at("resumed_from").is_null()) {
    inform(fmt::format("resuming from the checkpoint of superstep {}; --fresh would start again",
                       number_at(event, "resumed_from")));
  }
}

void ProgressPrinter::on_superstep(const Json& event) {
  const double now = event.at("elapsed");
  if (style_.live || now - last_progress_line_ < kSecondsBetweenProgressLines) return;
  last_progress_line_ = now;
  inform(fmt::format("superstep {}{} after {:.0f} s{}", number_at(event, "superstep"),
                     expected_supersteps_ == 0 ? "" : fmt::format(" of {}", expected_supersteps_),
                     now, gauges_));
}

void ProgressPrinter::on_failure(const Json& event) {
  const std::string what = what_happened(event);
  if (pending_failure_ && pending_failure_->what != what) print_failure();
  if (!pending_failure_) pending_failure_ = Failure{.what = what};
  Workers& workers = pending_failure_->workers;
  const bool is_culprit = event.at("culprit") == event.at("worker");
  pending_failure_->has_culprit = pending_failure_->has_culprit || is_culprit;
  workers.insert(is_culprit ? workers.begin() : workers.end(),
                 event.at("worker").get<std::uint32_t>());
}

void ProgressPrinter::print_failure() {
  const std::optional<Failure> failure = std::exchange(pending_failure_, std::nullopt);
  if (!failure) return;
  const std::span others = std::span(failure->workers).subspan(1);
  if (!failure->has_culprit && !others.empty()) {
    return inform(fmt::format("workers {} {}", listed(failure->workers), failure->what));
  }
  inform(fmt::format("worker {}{} {}", failure->workers.front(),
                     others.empty() ? "" : " (and " + listed(others) + ")", failure->what));
}

void ProgressPrinter::on_recovery(const Json& event) {
  ++recoveries_;
  const Workers workers = event.at("workers");
  const std::string source =
      event.at("checkpoint").is_null()
          ? "the input"
          : fmt::format("the checkpoint of superstep {}", number_at(event, "checkpoint"));
  const std::string supersteps =
      count_text(number_at(event, "replayed"), "superstep", "supersteps");
  const double seconds = event.at("seconds");
  if (event.at("kind") == "global") {
    return inform(fmt::format("recovered in {:.2f} s: all workers went back to {} and repeated {}",
                              seconds, source, supersteps));
  }
  const std::size_t others = workers_ - std::min<std::size_t>(workers_, workers.size());
  inform(fmt::format(
      "recovered in {:.2f} s: {} restarted from {} and replayed {}{}", seconds, named(workers),
      source, supersteps,
      others == 0 ? ""
                  : "; " + count_text(others, "other worker", "other workers") + " lost no work"));
}

void ProgressPrinter::on_end(const Json& event) {
  const std::string status = text_at(event, "status");
  const bool kept = !event.at("run_dir").is_null();
  if (status == "failed") {
    alert("error: " + text_at(event, "error"));
    if (const std::string trace = text_at(event, "stack_trace"); !trace.empty()) {
      sink_(harmless(trace) + (trace.ends_with('\n') ? "" : "\n"));
    }
    if (kept) alert(what_is_kept(event));
    if (kept) advise(event);
  } else if (status == "skipped") {
    inform("skipped: " + text_at(event, "skipped_because"));
  } else if (const std::string earlier = optional_text(event, "cached_from"); !earlier.empty()) {
    if (!event.at("result").empty()) inform("result: " + figures_of(event.at("result")));
    inform("done: reused the output of the identical run " + earlier);
  } else if (status == "stopped") {
    alert(kept && !event.at("checkpoint").is_null()
              ? "stopped; " + what_is_kept(event)
              : "stopped with no checkpoint; the same command starts again");
  } else {
    if (status == "partial") {
      alert("warning: the result is PARTIAL: it lacks " + named(event.at("dropped")));
    }
    if (!event.at("result").empty()) inform("result: " + figures_of(event.at("result")));
    inform(summary(event));
    if (kept) {
      inform(fmt::format("the checkpoint of superstep {} is kept in {}",
                         number_at(event, "checkpoint"), text_at(event, "run_dir")));
    }
    if (kept && !style_.program.empty()) {
      inform("to run further, add a parameter's new value to: " + command_on_run("resume", event));
    }
  }
}

std::string ProgressPrinter::what_is_kept(const Json& end) const {
  if (end.at("checkpoint").is_null()) {
    return "the logs and the record of each failure are in " + text_at(end, "run_dir");
  }
  const std::string place = fmt::format("superstep {}, kept in {}", number_at(end, "checkpoint"),
                                        text_at(end, "run_dir"));
  if (style_.by_resume) {
    return fmt::format("to resume from {}: {}", place, command_on_run("resume", end));
  }
  return fmt::format("the same command {}resumes from {}", style_.fresh ? "without --fresh " : "",
                     place);
}

void ProgressPrinter::advise(const Json& end) const {
  if (style_.program.empty()) return;
  if (!end.value("replayable", Json()).is_null()) {
    alert(fmt::format("to reproduce the failure in one process, e.g. in a debugger: {} --worker {}",
                      command_on_run("replay", end), number_at(end, "replayable")));
  }
  if (!end.at("checkpoint").is_null()) {
    alert("to resume after rebuilding the program: " + command_on_run("resume", end));
  }
}

std::string ProgressPrinter::command_on_run(const char* verb, const Json& end) const {
  const std::string id = optional_text(end, "id");
  return fmt::format("{} {} {}", shell_word(style_.program), verb,
                     id.empty() ? shell_word(text_at(end, "run_dir")) : id);
}

std::string ProgressPrinter::summary(const Json& end) const {
  return fmt::format(
      "done in {:.2f} s: {}{}, {} to {}", end.at("elapsed").get<double>(),
      count_text(supersteps_, "superstep", "supersteps"),
      recoveries_ == 0 ? "" : ", " + count_text(recoveries_, "recovery", "recoveries"),
      count_text(number_at(end, "rows"), "row", "rows"), output_);
}

void ProgressPrinter::inform(const std::string& text) const {
  if (!style_.quiet) alert(text);
}

void ProgressPrinter::alert(const std::string& text) const {
  sink_("understudy: " + harmless(text) + "\n");
}

}  // namespace understudy::engine
