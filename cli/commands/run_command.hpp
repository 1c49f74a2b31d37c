// The `run` command, and the part of it that `understudy::run` shares.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/options/arguments.hpp"
#include "cli/output/event_sinks.hpp"
#include "runs/launch/run.hpp"

namespace understudy::engine {

/// Changes a request, or refuses it by throwing.
using RequestEditor = std::function<void(RunRequest&)>;

/// One run, as described by command-line arguments.
class Invocation {
 public:
  /// Throws as `EventSinks` does. `job` is an instance of `type`, and `arguments` are made from
  /// `words`; both outlive this object.
  Invocation(const detail::JobType& type, Job& job, std::span<const std::string> words,
             const Arguments& arguments, const Console& console);

  /// Call it once. `on_stop_command` is called for each `understudy stop`, on any thread.
  RunEnd launch(StopSwitch& stop, const std::function<void()>& on_stop_command,
                const RequestEditor& edit);

  std::string report() const { return sinks_.report(); }

 private:
  RunEnd run_and_record(StopSwitch& stop, const std::function<void()>& on_stop_command,
                        const RequestEditor& edit);

  detail::JobType type_;
  Job& job_;
  std::vector<std::string> words_;
  const Arguments& arguments_;
  bool by_resume_;
  EventSinks sinks_;
};

/// What `resume` adds to a run's stored arguments.
struct ResumeSettings {
  RequestEditor edit;
  bool by_resume = false;
  bool shows_report = false;  ///< On standard output, at the end.
};

/// `command` is the command line before `words`. Returns the exit status, or exits with it if job
/// code is still running. It throws only before the files of --events and --report are open.
int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words, const ResumeSettings& resume = {});

/// The options of `run` that a call of `understudy::run` does not take.
std::vector<Option> program_run_options();
/// All options of `run` for this job.
std::vector<Option> program_run_options(Job& job);

}  // namespace understudy::engine
