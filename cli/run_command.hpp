// `run`, for one job.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "cli/arguments.hpp"
#include "cli/side_file.hpp"
#include "reports/progress.hpp"
#include "reports/report.hpp"
#include "runs/run.hpp"

namespace understudy::engine {

/// One run that words ask for, and everything that is made from its events.
class Invocation {
 public:
  /// Opens the files of --events and --report, or throws InputError. `job` is an instance of
  /// `type`; it and `arguments` outlive this object. `show` takes the lines of progress.
  Invocation(const detail::JobType& type, Job& job, const Arguments& arguments,
             std::function<void(const std::string&)> show);

  /// Call it once. `amend` may change the request, or refuse it by throwing.
  RunEnd launch(StopSwitch& stop, const std::function<void(RunRequest&)>& amend = {});

  std::string report() const { return report_.text(); }

 private:
  void hear(const std::string& line);

  detail::JobType type_;
  Job& job_;
  const Arguments& arguments_;
  Progress progress_;
  Report report_;
  std::optional<SideFile> events_file_;
  std::optional<SideFile> report_file_;
};

/// `command` is what stood before `words`. Returns the exit status, or ends the process with it if
/// job code is still running. It throws only before the files of --events and --report are open.
int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words);

}  // namespace understudy::engine
