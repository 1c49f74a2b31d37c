// Implements `understudy::run`, which is the `run` command as a function call.

#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files/descriptor.hpp"
#include "cli/commands/run_command.hpp"
#include "cli/embedding.hpp"
#include "cli/options/run_options.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "understudy/run.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

/// A file in memory that stands in for standard output.
class Capture {
 public:
  std::string path() const { return file_.path(); }

  std::string text() const {
    std::string text(std::filesystem::file_size(path()), '\0');
    std::ifstream file(path(), std::ios::binary);
    if (!file.read(text.data(), std::ssize(text))) throw FatalError("cannot read the result back");
    return text;
  }

 private:
  Descriptor file_ = memory_file("understudy-result", std::size_t{0});
};

/// The caller's stream, which is valid only until the call returns.
struct ProgressStream {
  explicit ProgressStream(std::ostream* stream)
      : writer({[stream](std::string_view lines) {
                  if (stream != nullptr) *stream << lines << std::flush;
                },
                [](std::size_t /*bytes*/) {}}) {}
  ProgressStream(const ProgressStream&) = delete;
  ProgressStream& operator=(const ProgressStream&) = delete;
  ~ProgressStream() {
    while (!writer.drain()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }

  BackgroundWriter writer;
};

RunResult::Status status_of(RunStatus status) {
  switch (status) {
    case RunStatus::kSucceeded: return RunResult::Status::kSucceeded;
    case RunStatus::kPartial: return RunResult::Status::kPartial;
    case RunStatus::kRefused: return RunResult::Status::kRefused;
    case RunStatus::kUnavailable: return RunResult::Status::kUnavailable;
    case RunStatus::kStopped: return RunResult::Status::kStopped;
    case RunStatus::kSkipped: return RunResult::Status::kSkipped;
    default: return RunResult::Status::kFailed;
  }
}

RunResult result_of(const RunEnd& end) {
  return {.status = status_of(end.status),
          .error = end.error + end.skipped_because,
          .results = end.results,
          .counters = end.counters,
          .cached = !end.cached_from.empty()};
}

void add_report(RunResult& result, std::string text) {
  const Json report = Json::parse(text);
  report.at("supersteps").get_to(result.supersteps);
  report.at("warnings").get_to(result.warnings);
  for (const Json& entry : report.at("recoveries")) {
    RunResult::Recovery& recovery = result.recoveries.emplace_back();
    entry.at("workers").get_to(recovery.workers);
    entry.at("cause").get_to(recovery.cause);
    recovery.global = entry.at("kind") == "global";
    if (const Json& checkpoint = entry.at("checkpoint"); !checkpoint.is_null()) {
      recovery.checkpoint = checkpoint.get<std::int64_t>();
    }
  }
  result.report = std::move(text);
}

RunResult call(const detail::JobType& type, std::span<const std::string> words,
               std::ostream* progress) {
  const std::unique_ptr<Job> job = type.make();
  const Arguments arguments({job_name(type), type.summary, run_options(*job), fault_help()}, words);
  if (const auto& help = arguments.help()) {
    return {.status = RunResult::Status::kSucceeded, .output = *help};
  }
  occupy_standard_streams();
  const HeldWriteSignals held;
  const Capture capture;
  ProgressStream console(progress);
  Invocation invocation(type, *job, words, arguments, {console.writer});
  StopSwitch stop;
  const auto on_stop_command = [&] { stop.request(); };
  RunResult result = result_of(invocation.launch(stop, on_stop_command, [&](RunRequest& request) {
    fit_to_host_program(request);
    if (request.output.empty() || request.output == "-") request.output = capture.path();
  }));
  add_report(result, invocation.report());
  result.output = capture.text();
  return result;
}

}  // namespace
}  // namespace understudy::engine

understudy::RunResult understudy::detail::run_job(const JobType& job,
                                                  const std::vector<std::string>& words,
                                                  std::ostream* progress) {
  try {
    return engine::call(job, words, progress);
  } catch (...) {
    return engine::result_of(engine::end_by_current_exception());
  }
}
