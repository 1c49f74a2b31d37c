#include "actors/runtime/job_runner.hpp"

#include <utility>

#include "actors/runtime/job_folders.hpp"
#include "actors/runtime/task_context.hpp"
#include "base/checksum.hpp"
#include "base/process/proc_files.hpp"
#include "persistence/load_notes.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {

/// Shows the node supervisor that the job's code is running, so that a hang can be found.
class JobRunner::JobCall {
 public:
  explicit JobCall(const JobRunner& runner)
      : shared_status_(*runner.context_.shared_status), worker_(runner.self_.worker) {
    shared_status_.enter(worker_, this_thread_task()->place);
  }
  JobCall(const JobCall&) = delete;
  JobCall& operator=(const JobCall&) = delete;
  ~JobCall() { shared_status_.leave(worker_); }

 private:
  SharedStatus& shared_status_;
  WorkerId worker_;
};

JobInstance& JobRunner::new_job() {
  std::shared_ptr<Gpu> gpu;
  if (const auto device = context_.devices.find(self_.worker); device != context_.devices.end()) {
    gpu = context_.services.open_gpu(device->second);
  }
  injector_.set_gpu(gpu);
  std::unique_ptr<Job> job = context_.services.make_job(gpu != nullptr);
  give_folders(*job, context_.store, epoch_, self_);
  return job_.emplace(std::move(job), self_.worker, context_.workers, buffers_, gpu);
}

RoundResult JobRunner::load(const std::function<Mailbox(RoundResult)>& exchange) {
  const JobCall call(*this);
  // Waiting for the other workers is not time in the job's code.
  const auto wait_for_peers = [&](RoundResult round) {
    context_.shared_status->leave(self_.worker);
    Mailbox mailbox = exchange(with_stats(std::move(round)));
    context_.shared_status->enter(self_.worker, {Phase::kLoad});
    return mailbox;
  };
  RoundResult result = new_job().load({wait_for_peers, std::bind_front(&JobRunner::keep, this)});
  injector_.inject({Phase::kLoad}, FaultSpec::Moment::kWork);
  return with_stats(std::move(result));
}

// If this fails, a worker that later needs the notes finds them missing, and asks for a rollback.
void JobRunner::keep(std::span<const std::byte> notes) {
  if (!context_.confined) return;
  best_effort([&] { write_load_notes(injector_.store(), self_.worker, epoch_, notes); });
}

JobRunner::Restored JobRunner::restore(Round round, WorkerCheckpoints& checkpoints,
                                       const CheckpointFiles& files) try {
  const Stopwatch stopwatch;
  Mailbox mailbox;
  new_job().restore([&](const auto& sink) { mailbox = checkpoints.restore(round, files, sink); });
  stats_.restore_seconds = stopwatch.seconds();
  return mailbox;
} catch (const DamagedFile& damage) {
  return RollbackNeeded{RollbackNeeded::Reason::kCheckpointDamaged, damage.what()};
}

JobRunner::Restored JobRunner::reload(Round round) try {
  const Stopwatch stopwatch;
  const auto kept = [&](WorkerId worker) {
    return read_load_notes(context_.store, worker, epoch_);
  };
  // A load of one round needed no other worker.
  if (round == Round(1)) {
    new_job().load(
        {[](const RoundResult&) -> Mailbox { throw DamagedFile("the job's load has changed"); },
         [](std::span<const std::byte>) {}});
  } else if (!new_job().reload(kept)) {
    return RollbackNeeded{RollbackNeeded::Reason::kCannotReload,
                          "there is no checkpoint yet, and the job has no reload hook"};
  }
  stats_.restore_seconds = stopwatch.seconds();
  return Mailbox();
} catch (const DamagedFile& damage) {
  return RollbackNeeded{RollbackNeeded::Reason::kCannotReload, damage.what()};
}

std::shared_ptr<WorkerCheckpoints::CapturedState> JobRunner::capture(WorkerCheckpoints& checkpoints,
                                                                     const Release& release,
                                                                     const Mailbox& mailbox) {
  const Stopwatch stopwatch;
  auto captured = checkpoints.capture(release.header.round, release.committed,
                                      job_->states_for_checkpoint(), mailbox);
  stats_.checkpoint_seconds += stopwatch.seconds();
  return captured;
}

RoundResult JobRunner::superstep(const Release& release, Mailbox mailbox, bool replay) {
  if (relaying()) {
    RoundResult result = job_->relay(std::move(mailbox), context_.confined);
    trace_round(release.header, result.summary, true, replay);
    return with_stats(std::move(result));
  }
  const Stopwatch stopwatch;
  RoundResult result;
  WorkerOutput output = write_parts(release.header, release.repeats, [&](Output& snapshot) {
    const JobCall call(*this);
    result = job_->superstep(release, std::move(mailbox), snapshot, context_.confined);
  });
  result.summary.output.parts = std::move(output.parts);
  injector_.inject(place_at(release.header),
                   replay ? FaultSpec::Moment::kReplay : FaultSpec::Moment::kWork);
  trace_round(release.header, result.summary, false, replay);

  ++stats_.computed;
  stats_.replayed += replay ? 1 : 0;
  (replay ? stats_.replay_seconds : stats_.compute_seconds) += stopwatch.seconds();
  return with_stats(std::move(result));
}

RoundResult JobRunner::finish(const RoundHeader& header, Mailbox mailbox) {
  RoundSummary summary{.halt = true};
  summary.output = write_parts(header, false, [&](Output& output) {
    const JobCall call(*this);
    job_->finish(header, std::move(mailbox), output);
    injector_.inject({Phase::kFinish}, FaultSpec::Moment::kWork);
  });
  memory_read_.reset();
  stats_.state_bytes = job_->state_bytes();
  return with_stats({.summary = std::move(summary)});
}

RoundResult JobRunner::with_stats(RoundResult result) {
  constexpr double kSecondsBetweenMemoryReadings = 0.1;
  stats_.sent_bytes = buffers_.sent_bytes();
  stats_.counts = job_->counter_values();
  if (!memory_read_ || memory_read_->seconds() > kSecondsBetweenMemoryReadings) {
    stats_.process_bytes = unmapped_bytes();
    memory_read_.emplace();
  }
  result.summary.stats = stats_;
  return result;
}

void JobRunner::trace_round(const RoundHeader& header, const RoundSummary& summary, bool relay,
                            bool replay) const {
  if (!context_.services.tracer) return;
  RoundTrace trace{header.superstep, self_.worker, relay, replay, summary.digest.value_or(0)};
  for (const std::string& result : summary.recorded) {
    trace.recorded = checksum(std::as_bytes(std::span(result)), trace.recorded);
  }
  for (const StateView& state : job_->states()) trace.states[state.name] = checksum(state.bytes);
  context_.services.tracer(trace);
}

WorkerOutput JobRunner::write_parts(const RoundHeader& header, bool repeats,
                                    const std::function<void(Output&)>& write) {
  return context_.services.write_parts(
      store_, {self_.worker, epoch_, self_.attempt, header.superstep, repeats}, write);
}

}  // namespace understudy::engine
