// `run`, for one job.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/onlookers.hpp"
#include "runs/run.hpp"

namespace understudy::engine {

/// Changes a request, or refuses it by throwing.
using Amendment = std::function<void(RunRequest&)>;

/// One run that words ask for.
class Invocation {
 public:
  /// Throws as `Onlookers` does. `job` is an instance of `type`, and `arguments` are made from
  /// `words`; both outlive this object.
  Invocation(const detail::JobType& type, Job& job, std::span<const std::string> words,
             const Arguments& arguments, const Screen& screen);

  /// Call it once. `on_stop_command` hears each request of `understudy stop`, on any thread.
  RunEnd launch(StopSwitch& stop, const std::function<void()>& on_stop_command,
                const Amendment& amend);

  std::string report() const { return onlookers_.report(); }

 private:
  RunEnd run_and_record(StopSwitch& stop, const std::function<void()>& on_stop_command,
                        const Amendment& amend);

  detail::JobType type_;
  Job& job_;
  std::vector<std::string> words_;
  const Arguments& arguments_;
  bool by_resume_;
  Onlookers onlookers_;
};

/// What `resume` adds to a run's own words.
struct Sequel {
  Amendment amend;
  bool by_resume = false;
  bool shows_report = false;  ///< On standard output, at the end.
};

/// `command` is what stood before `words`. Returns the exit status, or ends the process with it if
/// job code is still running. It throws only before the files of --events and --report are open.
int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words, const Sequel& sequel = {});

/// The options of `run` that a call of `understudy::run` does not take.
std::vector<Option> program_run_options();

}  // namespace understudy::engine
