#include "actors/crew.hpp"

#include <chrono>
#include <system_error>
#include <utility>

#include "actors/blame.hpp"
#include "actors/job_folders.hpp"
#include "actors/memory_use.hpp"
#include "messages/checksum.hpp"
#include "persistence/load_notes.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {
namespace {

using Moment = Drill::Moment;
using Reason = RollbackNeeded::Reason;

constexpr double kSecondsBetweenWeighings = 0.1;

Crew::Answer give_up(Reason reason, std::string detail) {
  return [reason, detail = std::move(detail)](WorkerProtocol& protocol) {
    protocol.give_up(reason, detail);
  };
}

}  // namespace

/// Shows the node supervisor that the job's code is running, so that a hang can be found.
class Crew::JobCall {
 public:
  explicit JobCall(Crew& crew) : board_(crew.context_->board.get()), worker_(crew.self_.worker) {
    board_->enter(worker_, this_thread_duty()->place);
  }
  JobCall(const JobCall&) = delete;
  JobCall& operator=(const JobCall&) = delete;
  ~JobCall() { board_->leave(worker_); }

 private:
  Board* board_;
  WorkerId worker_;
};

Crew::Crew(std::shared_ptr<const WorkerContext> context, Address self, Epoch epoch,
           std::shared_ptr<Crew> predecessor)
    : context_(std::move(context)),
      self_(self),
      epoch_(epoch),
      predecessor_(std::move(predecessor)),
      disk_(context_->store),
      saboteur_(*context_, disk_.store(), self.worker, epoch),
      post_office_(context_->maps_batches),
      log_(saboteur_.store(), self.worker, epoch, self.attempt),
      checkpoints_(saboteur_.store(), self.worker, epoch, self.attempt) {}

// The protocol gives the log no task until the job's thread has answered one.
void Crew::begin(Listener listener) {
  listener_ = std::move(listener);
  post(job_thread_, [this] {
    reserve_signal_stack();
    if (predecessor_) std::exchange(predecessor_, nullptr)->join();
  });
}

void Crew::take(task::Restore task) {
  post(job_thread_, [this, task = std::move(task)] {
    const Stopwatch stopwatch;
    Answer answer = task.checkpoint ? restore(task.round, *task.checkpoint) : reload(task.round);
    figures_.restore_seconds = stopwatch.seconds();
    listener_.on_answer(std::move(answer));
  });
}

void Crew::take(task::Compute task) {
  const Cue cue = task.release.cue;
  place_ = place_at(cue);
  if (cue.phase == Phase::kCompute) {
    post(job_thread_, [this, task = std::move(task)]() mutable { superstep(std::move(task)); });
  } else if (cue.phase == Phase::kFinish) {
    post(job_thread_, [this, cue, mailbox = std::move(task.mailbox)] { finish(cue, mailbox); });
  } else if (cue.round == Round(0)) {
    post(job_thread_, [this] { answer(load()); });
  } else {
    load_mailboxes_.push(std::move(task.mailbox));
  }
}

void Crew::take(task::Log task) {
  post(log_thread_, [this, task = std::move(task), pending = BeingLogged()]() mutable {
    std::uint64_t bytes = 0;
    std::string error;
    try {
      bytes = log_.append(task.round, std::exchange(task.mailbox, {}));
    } catch (const std::system_error& failure) {
      error = failure.what();
    }
    listener_.on_answer([=](WorkerProtocol& protocol) { protocol.on_logged(bytes, error); });
  });
}

void Crew::take(task::Recall task) {
  post(log_thread_, [this, task] {
    listener_.on_answer([mailbox = log_.read(task.round)](WorkerProtocol& protocol) mutable {
      protocol.on_recalled(std::move(mailbox));
    });
  });
}

void Crew::take(task::TrimLog task) {
  post(log_thread_, [this, task] { log_.trim(task.round); });
}

void Crew::on_arrived() {
  if (!saboteur_.waits_for(place_, Moment::kBarrier)) return;
  post(job_thread_, [this, place = place_] {
    // Time for the arrival to leave the process. The drill is sound even if it has not.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    saboteur_.strike(place, Moment::kBarrier);
  });
}

void Crew::cancel() {
  post_office_.retire();
  load_mailboxes_.close();
  job_thread_.cancel();
  log_thread_.cancel();
  checkpoint_thread_.cancel();
}

void Crew::join() {
  cancel();
  job_thread_.join();
  log_thread_.join();
  checkpoint_thread_.join();
  if (predecessor_) std::exchange(predecessor_, nullptr)->join();
  job_.reset();
}

void Crew::post(TaskThread& thread, std::function<void()> task) {
  // A task that is given by another task belongs to that task's round.
  const Duty duty =
      &thread == &checkpoint_thread_ ? *this_thread_duty() : Duty{self_.worker, place_};
  thread.post([this, duty, task = std::move(task)] {
    this_thread_duty() = duty;
    try {
      task();
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      fail(failure_from_current_exception());
    }
  });
}

// The round's mailbox is logged first, so that the failure can be replayed. By way of the actor,
// the last task comes after that of the log.
void Crew::fail(const Failure& failure) {
  job_thread_.cancel();
  checkpoint_thread_.cancel();
  listener_.on_answer([this, failure](WorkerProtocol& /*protocol*/) {
    log_thread_.post([this, failure] {
      cancel();
      listener_.on_failure(failure);
    });
  });
}

void Crew::answer(RoundResult result) {
  figures_.sent_bytes = post_office_.sent_bytes();
  figures_.counts = job_->counts();
  if (!weighed_ || weighed_->seconds() > kSecondsBetweenWeighings) {
    figures_.process_bytes = unmapped_bytes();
    weighed_.emplace();
  }
  result.summary.figures = figures_;
  listener_.on_answer([result = std::move(result)](WorkerProtocol& protocol) mutable {
    protocol.on_computed(std::move(result.outbox), std::move(result.summary));
  });
}

JobInstance& Crew::new_job() {
  std::shared_ptr<Gpu> gpu;
  if (const auto device = context_->devices.find(self_.worker); device != context_->devices.end()) {
    gpu = context_->services.open_gpu(device->second);
  }
  saboteur_.aim_at(gpu);
  std::unique_ptr<Job> job = context_->services.make_job(gpu != nullptr);
  give_folders(*job, context_->store, epoch_, self_);
  return job_.emplace(std::move(job), self_.worker, context_->workers, post_office_, gpu);
}

RoundResult Crew::load() {
  const JobCall call(*this);
  RoundResult result =
      new_job().load({[this](RoundResult round) { return exchange(std::move(round)); },
                      [this](std::span<const std::byte> notes) { keep(notes); }});
  saboteur_.strike({Phase::kLoad}, Moment::kWork);
  return result;
}

Mailbox Crew::exchange(RoundResult result) {
  answer(std::move(result));
  context_->board->leave(self_.worker);
  std::optional<Mailbox> mailbox = load_mailboxes_.pop();
  if (!mailbox) throw Cancelled{};
  context_->board->enter(self_.worker, {Phase::kLoad});
  return std::move(*mailbox);
}

void Crew::keep(std::span<const std::byte> notes) {
  if (!context_->confined) return;
  try {
    write_load_notes(saboteur_.store(), self_.worker, epoch_, notes);
  } catch (const std::system_error&) {
    // A worker that comes to need them finds them missing, and asks for a rollback.
    return;
  }
}

Crew::Answer Crew::restore(Round round, const CheckpointFiles& files) {
  Mailbox mailbox;
  try {
    new_job().restore(
        [&](const auto& sink) { mailbox = checkpoints_.restore(round, files, sink); });
  } catch (const DamagedFile& damage) {
    return give_up(Reason::kCheckpointDamaged, damage.what());
  }
  return [mailbox = std::move(mailbox)](WorkerProtocol& protocol) mutable {
    protocol.on_restored(std::move(mailbox));
  };
}

Crew::Answer Crew::reload(Round round) {
  try {
    const auto kept = [this](WorkerId worker) {
      return read_load_notes(context_->store, worker, epoch_);
    };
    // A load of one round needed no other worker.
    if (round == Round(1)) {
      new_job().load(
          {[](const RoundResult&) -> Mailbox { throw DamagedFile("its load has changed"); },
           [](std::span<const std::byte>) {}});
    } else if (!new_job().reload(kept)) {
      return give_up(Reason::kCannotReload,
                     "there is no checkpoint yet, and the job has no reload");
    }
  } catch (const DamagedFile& damage) {
    return give_up(Reason::kCannotReload, damage.what());
  }
  return [](WorkerProtocol& protocol) { protocol.on_restored({}); };
}

void Crew::superstep(task::Compute task) {
  const Release& release = task.release;
  if (job_->relaying()) {
    RoundResult result = job_->relay(std::move(task.mailbox), context_->confined);
    show_witness(task, result.summary, true);
    answer(std::move(result));
    return;
  }
  if (release.checkpoint) checkpoint(release, task.mailbox);
  if (release.stop) return;

  const Stopwatch stopwatch;
  const Place place{Phase::kCompute, release.cue.superstep};
  RoundResult result;
  WorkerOutput output = write_parts(release.cue, release.repeats, [&](Output& snapshot) {
    const JobCall call(*this);
    result = job_->superstep(release, std::move(task.mailbox), snapshot, context_->confined);
  });
  result.summary.output.parts = std::move(output.parts);
  saboteur_.strike(place, task.replay ? Moment::kReplay : Moment::kWork);
  show_witness(task, result.summary, false);
  ++figures_.computed;
  figures_.replayed += task.replay ? 1 : 0;
  (task.replay ? figures_.replay_seconds : figures_.compute_seconds) += stopwatch.seconds();
  answer(std::move(result));
}

void Crew::show_witness(const task::Compute& task, const RoundSummary& summary, bool relay) const {
  if (!context_->services.witness) return;
  Footprint footprint{task.release.cue.superstep, self_.worker, relay, task.replay,
                      summary.digest.value_or(0)};
  for (const std::string& result : summary.recorded) {
    footprint.recorded = checksum(std::as_bytes(std::span(result)), footprint.recorded);
  }
  for (const StateView& state : job_->states())
    footprint.states[state.name] = checksum(state.bytes);
  context_->services.witness(footprint);
}

void Crew::finish(const Cue& cue, Mailbox mailbox) {
  RoundSummary summary{.halt = true};
  summary.output = write_parts(cue, false, [&](Output& output) {
    const JobCall call(*this);
    job_->finish(cue, std::move(mailbox), output);
    saboteur_.strike({Phase::kFinish}, Moment::kWork);
  });
  weighed_.reset();
  figures_.state_bytes = job_->state_bytes();
  answer({.summary = std::move(summary)});
}

WorkerOutput Crew::write_parts(const Cue& cue, bool repeats,
                               const std::function<void(Output&)>& write) {
  return context_->services.write_parts(
      disk_.store(), {self_.worker, epoch_, self_.attempt, cue.superstep, repeats}, write);
}

void Crew::checkpoint(const Release& release, const Mailbox& mailbox) {
  const Stopwatch stopwatch;
  auto snapshot =
      checkpoints_.capture(release.cue.round, release.committed, job_->frozen_states(), mailbox);
  figures_.checkpoint_seconds += stopwatch.seconds();
  post(checkpoint_thread_, [this, stopwatch, cue = release.cue, snapshot = std::move(snapshot)] {
    CheckpointWritten written{cue.round};
    saboteur_.before_checkpoint(cue.superstep);
    try {
      WrittenCheckpoint stored = checkpoints_.write(*snapshot);
      written.files = std::move(stored.files);
      written.bytes = stored.bytes;
    } catch (const std::system_error& failure) {
      written.error = failure.what();
    }
    written.seconds = stopwatch.seconds();
    listener_.on_answer([=](WorkerProtocol& protocol) { protocol.on_checkpoint_written(written); });
  });
}

}  // namespace understudy::engine
