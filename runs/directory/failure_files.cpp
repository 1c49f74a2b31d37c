#include "runs/directory/failure_files.hpp"

#include <fmt/core.h>

#include <future>

#include "runs/directory/part_names.hpp"

namespace understudy::engine {
namespace {

std::string text_of(const event::WorkerFailed& failed) {
  const Failure& failure = failed.failure;
  const AttemptStats& stats = failed.stats;
  std::string text = fmt::format("Attempt {} of worker {} failed {}: {}\n", failed.attempt.value,
                                 failed.worker.value, describe(failure.place), failure.cause);
  if (failure.culprit && failure.culprit != failed.worker) {
    text += fmt::format("Worker {}, in the same process, caused the failure.\n",
                        failure.culprit->value);
  }
  text += fmt::format(
      "\nsupersteps computed: {}\nof those, replayed: {}\nseconds restoring: {:.6f}\n"
      "seconds replaying: {:.6f}\nseconds computing: {:.6f}\nbytes sent: {}\nbytes logged: {}\n",
      stats.computed, stats.replayed, stats.restore_seconds, stats.replay_seconds,
      stats.compute_seconds, stats.sent_bytes, stats.logged_bytes);
  if (!failure.stack_trace.empty()) text += "\nStack trace:\n" + failure.stack_trace + "\n";
  if (!failed.output.empty()) text += "\nThe end of its process's output:\n" + failed.output + "\n";
  return text;
}

}  // namespace

void FailureFiles::add(event::WorkerFailed failed) {
  thread_.post([this, failed = std::move(failed)] {
    try {
      write(failed);
    } catch (const std::system_error& error) {
      problem_ = Error{error.what()};
    }
  });
}

std::optional<Error> FailureFiles::finish() {
  std::promise<void> done;
  thread_.post([&] { done.set_value(); });
  done.get_future().wait();
  thread_.join();
  return problem_;
}

void FailureFiles::write(const event::WorkerFailed& failed) {
  remove_failures(store_, kMaxFiles - 1);
  const std::string name = failure_name(epoch_, ++written_, failed.worker, failed.attempt);
  const std::string text = text_of(failed);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
  const auto file = store_.files->open(store_.failures() / name, FileSystem::Mode::kCreate);
  file->write(0, {&bytes, 1});
  file->close();
}

}  // namespace understudy::engine
