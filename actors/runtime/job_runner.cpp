#include "actors/runtime/job_runner.hpp"

#include "actors/job/job_folders.hpp"
#include "base/checksum.hpp"
#include "base/process/memory_need.hpp"
#include "base/process/proc_files.hpp"
#include "persistence/load_notes.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {

/// Shows the node supervisor that the job's code is running, so that a hang can be found.
class JobRunner::JobCall {
 public:
  explicit JobCall(const JobRunner& runner)
      : shared_status_(*runner.context_.shared_status), worker_(runner.self_.worker) {
    shared_status_.enter(worker_);
  }
  JobCall(const JobCall&) = delete;
  JobCall& operator=(const JobCall&) = delete;
  ~JobCall() { shared_status_.leave(worker_); }

 private:
  SharedStatus& shared_status_;
  WorkerId worker_;
};

JobRunner::JobRunner(const WorkerCommand& start, const AttemptParts& parts, RunStore store,
                     WorkerCheckpoints& checkpoints, WriteCheckpoint write_checkpoint,
                     std::optional<HeldState>& held)
    : context_(parts.context),
      injector_(parts.injector),
      board_(parts.board),
      self_(start.to),
      start_(std::get<Start>(start.body)),
      store_(std::move(store)),
      checkpoints_(checkpoints),
      write_checkpoint_(std::move(write_checkpoint)),
      held_(held),
      rounds_(start, parts) {
  rounds_.on_stale_figures([this] { refresh_figures(); });
}

void JobRunner::run() {
  WorkerProtocol& protocol = rounds_.protocol();
  if (start_.header.round == Round(0)) {
    load();
  } else if (const auto need = start_.checkpoint ? restore(*start_.checkpoint) : reload()) {
    protocol.give_up(*need);
    return rounds_.settle();
  }
  while (protocol.header().phase == Phase::kCompute) {
    if (protocol.checkpoint_due()) protocol.hold_due() ? checkpoint_and_hold() : checkpoint();
    if (protocol.stop_due()) return;
    superstep();
  }
  finish();
}

JobInstance& JobRunner::new_job() {
  std::shared_ptr<Gpu> gpu;
  if (const auto device = context_.devices.find(self_.worker); device != context_.devices.end()) {
    gpu = context_.services.open_gpu(device->second);
  }
  injector_.set_gpu(gpu);
  std::unique_ptr<Job> job = context_.services.make_job(gpu != nullptr);
  give_folders(*job, context_.store, start_.epoch, self_);
  return job_.emplace(std::move(job), self_.worker, context_.workers, rounds_, gpu);
}

void JobRunner::load() {
  this_thread_share() = {context_.workers_on_host, context_.workers};
  // The timeout is for each round of loading.
  std::optional<JobCall> call(*this);
  const auto end_round = [&](const Share& share) {
    call.reset();
    job_->end_round(share);
    rounds_.continue_after_boundary({});
  };
  const auto exchange = [&](const Share& share) {
    end_round(share);
    call.emplace(*this);
  };
  const Share last = new_job().load({exchange, std::bind_front(&JobRunner::keep, this)});
  injector_.inject({Phase::kLoad}, FaultSpec::Moment::kWork);
  show_figures();
  end_round(last);
}

// If this fails, a worker that later needs the notes finds them missing, and asks for a rollback.
void JobRunner::keep(std::span<const std::byte> notes) {
  if (!context_.options.log) return;
  best_effort([&] { write_load_notes(injector_.store(), self_.worker, start_.epoch, notes); });
}

std::optional<RollbackNeeded> JobRunner::restore(const CheckpointFiles& files) try {
  const Stopwatch stopwatch;
  new_job().restore([&](const auto& sink) {
    if (held_) return std::exchange(held_, std::nullopt).value().restore(sink);
    return checkpoints_.restore(start_.header.round, files, sink);
  });
  stats_.restore_seconds = stopwatch.seconds();
  rounds_.protocol().on_restored();
  rounds_.flush();
  return std::nullopt;
} catch (const DamagedFile& damage) {
  return RollbackNeeded{RollbackNeeded::Reason::kCheckpointDamaged, damage.what()};
}

std::optional<RollbackNeeded> JobRunner::reload() try {
  const Stopwatch stopwatch;
  const auto kept = [&](WorkerId worker) {
    return read_load_notes(context_.store, worker, start_.epoch);
  };
  if (!new_job().reload(start_.header.round, kept)) {
    return RollbackNeeded{RollbackNeeded::Reason::kCannotReload,
                          "there is no checkpoint yet, and the job has no reload hook"};
  }
  stats_.restore_seconds = stopwatch.seconds();
  return std::nullopt;
} catch (const DamagedFile& damage) {
  return RollbackNeeded{RollbackNeeded::Reason::kCannotReload, damage.what()};
}

void JobRunner::checkpoint() {
  const WorkerProtocol& protocol = rounds_.protocol();
  const Stopwatch stopwatch;
  auto captured = checkpoints_.capture(protocol.header().round, protocol.control().committed,
                                       job_->states_for_checkpoint(), job_->mailbox());
  stats_.checkpoint_seconds += stopwatch.seconds();
  write_checkpoint_(protocol.header(), std::move(captured), stopwatch);
}

// The copy comes first: once the checkpoint is committed, the mailbox's senders may leave the host.
void JobRunner::checkpoint_and_hold() {
  const JobInstance::Sizes sizes = job_->sizes();
  const std::uint64_t bytes = sizes.changing_bytes + sizes.constant_bytes + sizes.mailbox_bytes;
  if (bytes <= context_.most_held_bytes && !context_.devices.contains(self_.worker)) {
    held_.emplace(rounds_.protocol().round(), job_->states(), job_->mailbox());
  }
  checkpoint();
  rounds_.protocol().hold();
  rounds_.settle();
  held_.reset();
}

void JobRunner::superstep() {
  const WorkerProtocol& protocol = rounds_.protocol();
  const Place place = rounds_.place();
  const bool replay = place < start_.reached.place;
  const auto busy_seconds = [&] { return since_start_.seconds() - rounds_.totals().wait_seconds; };
  const double began = busy_seconds();
  if (!replay) computing_since_ = began;

  Share ending;
  WorkerOutput snapshot =
      write_parts(place.superstep < protocol.control().next_snapshot, [&](Output& output) {
        const JobCall call(*this);
        ending = job_->superstep(protocol.header(), output);
      });
  ending.flags.snapshot = !snapshot.parts.empty();
  injector_.inject(place, replay ? FaultSpec::Moment::kReplay : FaultSpec::Moment::kWork);
  if (context_.services.tracer) trace(ending, replay);

  computing_since_.reset();
  ++stats_.computed;
  stats_.replayed += replay ? 1 : 0;
  stats_.busy_seconds = busy_seconds();
  (replay ? stats_.replay_seconds : stats_.compute_seconds) += stats_.busy_seconds - began;
  show_figures();

  job_->end_round(ending);
  rounds_.continue_after_boundary({std::move(snapshot.parts)});
}

void JobRunner::finish() {
  WorkerProtocol& protocol = rounds_.protocol();
  WorkerOutput output = write_parts(false, [&](Output& target) {
    const JobCall call(*this);
    job_->finish(protocol.header(), target);
    injector_.inject({Phase::kFinish}, FaultSpec::Moment::kWork);
  });
  memory_read_.reset();
  board_.update([&](Progress& progress) { progress.stats.state_bytes = job_->state_bytes(); });
  protocol.finish(std::move(output), rounds_.waiting_progress());
  rounds_.flush();
}

void JobRunner::trace(const Share& ending, bool replay) {
  RoundTrace trace{.superstep = rounds_.place().superstep,
                   .worker = self_.worker,
                   .replay = replay,
                   .collectives = rounds_.collectives_called(),
                   .sent = rounds_.digest() ^ ending.digest() ^ job_->own_messages_digest(),
                   .recorded = rounds_.journal().take_digest()};
  for (const StateView& state : job_->states()) trace.states[state.name] = checksum(state.bytes);
  context_.services.tracer(trace);
}

// Only what costs next to nothing, since it runs in every superstep.
void JobRunner::show_figures() {
  const JobInstance::Sizes sizes = job_->sizes();
  const bool has_constants = !rounds_.protocol().control().committed;
  rounds_.protocol().set_checkpoint_bytes(sizes.changing_bytes + sizes.mailbox_bytes +
                                          (has_constants ? sizes.constant_bytes : 0));
  board_.update([&](Progress& progress) {
    progress.changing_bytes = sizes.changing_bytes;
    progress.constant_bytes = sizes.constant_bytes;
    AttemptStats& shown = progress.stats;
    shown.computed = stats_.computed;
    shown.replayed = stats_.replayed;
    shown.replay_seconds = stats_.replay_seconds;
    shown.compute_seconds = stats_.compute_seconds;
    shown.busy_seconds = stats_.busy_seconds;
    job_->read_counters(shown.counts);
  });
}

void JobRunner::refresh_figures() {
  // All workers of a process read the same figure, so each does it less often if they are many.
  const double seconds_between_readings = std::max(0.1, 0.01 * context_.workers_on_host);
  if (!memory_read_ || memory_read_->seconds() > seconds_between_readings) {
    stats_.process_bytes = unmapped_bytes();
    memory_read_.emplace();
  }
  AttemptStats stats = stats_;
  stats.busy_seconds = since_start_.seconds() - rounds_.totals().wait_seconds;
  if (computing_since_) stats.compute_seconds += stats.busy_seconds - *computing_since_;
  stats.sent_bytes = rounds_.totals().sent_bytes;
  stats.collectives = rounds_.totals().collectives;
  stats.logged_bytes = rounds_.protocol().published_bytes();
  job_->read_counters(stats.counts);
  stats.gauges = job_->gauge_series();
  board_.update([&](Progress& progress) {
    stats.state_bytes = std::move(progress.stats.state_bytes);
    progress.stats = std::move(stats);
  });
}

WorkerOutput JobRunner::write_parts(bool repeats, const std::function<void(Output&)>& write) {
  return context_.services.write_parts(
      store_, {self_.worker, start_.epoch, self_.attempt, rounds_.place().superstep, repeats},
      write);
}

}  // namespace understudy::engine
