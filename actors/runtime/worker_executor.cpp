#include "actors/runtime/worker_executor.hpp"

#include <chrono>
#include <system_error>
#include <utility>

#include "actors/runtime/task_context.hpp"

namespace understudy::engine {

WorkerExecutor::WorkerExecutor(std::shared_ptr<const WorkerContext> context, Address self,
                               Epoch epoch, std::shared_ptr<WorkerExecutor> predecessor)
    : context_(std::move(context)),
      self_(self),
      epoch_(epoch),
      predecessor_(std::move(predecessor)),
      disk_(context_->store),
      injector_(*context_, disk_.store(), self.worker, epoch),
      buffers_(context_->maps_batches),
      runner_(std::in_place, *context_, self, epoch, disk_.store(), injector_, buffers_),
      log_(injector_.store(), self.worker, epoch, self.attempt),
      checkpoints_(injector_.store(), self.worker, epoch, self.attempt) {}

// The protocol gives the log no task until the job's thread has answered one.
void WorkerExecutor::begin(Listener listener) {
  listener_ = std::move(listener);
  post(job_thread_, [this] {
    reserve_signal_stack();
    if (predecessor_) std::exchange(predecessor_, nullptr)->join();
  });
}

void WorkerExecutor::take(task::Restore task) {
  post(job_thread_, [this, task = std::move(task)] {
    JobRunner::Restored restored =
        task.checkpoint ? runner_->restore(task.round, checkpoints_, *task.checkpoint)
                        : runner_->reload(task.round);
    listener_.on_answer([restored = std::move(restored)](WorkerProtocol& protocol) mutable {
      if (const auto* need = std::get_if<RollbackNeeded>(&restored)) {
        return protocol.give_up(need->reason, need->detail);
      }
      protocol.on_restored(std::get<Mailbox>(std::move(restored)));
    });
  });
}

void WorkerExecutor::take(task::Compute task) {
  const RoundHeader header = task.release.header;
  place_ = place_at(header);
  if (header.phase == Phase::kCompute) {
    post(job_thread_, [this, task = std::move(task)]() mutable { superstep(std::move(task)); });
  } else if (header.phase == Phase::kFinish) {
    post(job_thread_, [this, header, mailbox = std::move(task.mailbox)] {
      answer(runner_->finish(header, mailbox));
    });
  } else if (header.round == Round(0)) {
    post(job_thread_, [this] { load(); });
  } else {
    load_mailboxes_.push(std::move(task.mailbox));
  }
}

void WorkerExecutor::take(task::Log task) {
  post(log_thread_, [this, task = std::move(task), pending = BeingLogged()]() mutable {
    std::uint64_t bytes = 0;
    std::optional<Error> error;
    try {
      bytes = log_.append(task.round, std::exchange(task.mailbox, {}));
    } catch (const std::system_error& failure) {
      error = Error{failure.what()};
    }
    listener_.on_answer([=](WorkerProtocol& protocol) { protocol.on_logged(bytes, error); });
  });
}

void WorkerExecutor::take(task::ReadLog task) {
  post(log_thread_, [this, task] {
    listener_.on_answer([mailbox = log_.read(task.round)](WorkerProtocol& protocol) mutable {
      protocol.on_log_read(std::move(mailbox));
    });
  });
}

void WorkerExecutor::take(task::TrimLog task) {
  post(log_thread_, [this, task] { log_.trim(task.round); });
}

void WorkerExecutor::on_arrived() {
  if (!injector_.has_fault_at(place_, FaultSpec::Moment::kBarrier)) return;
  post(job_thread_, [this, place = place_] {
    // Time for the arrival to leave the process. The fault is valid even if it has not left.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    injector_.inject(place, FaultSpec::Moment::kBarrier);
  });
}

void WorkerExecutor::cancel() {
  buffers_.retire();
  load_mailboxes_.close();
  job_thread_.cancel();
  log_thread_.cancel();
  checkpoint_thread_.cancel();
}

void WorkerExecutor::join() {
  cancel();
  job_thread_.join();
  log_thread_.join();
  checkpoint_thread_.join();
  if (predecessor_) std::exchange(predecessor_, nullptr)->join();
  runner_.reset();
}

void WorkerExecutor::post(TaskThread& thread, std::function<void()> task) {
  // A task that another task posts belongs to that task's round.
  const TaskContext task_context =
      &thread == &checkpoint_thread_ ? *this_thread_task() : TaskContext{self_.worker, place_};
  thread.post([this, task_context, task = std::move(task)] {
    this_thread_task() = task_context;
    try {
      task();
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      fail(failure_from_current_exception());
    }
  });
}

// The round's mailbox is logged first, so that the failure can be replayed. Going through the actor
// puts the task that reports the failure after the task that logs.
void WorkerExecutor::fail(const Failure& failure) {
  job_thread_.cancel();
  checkpoint_thread_.cancel();
  listener_.on_answer([this, failure](WorkerProtocol& /*protocol*/) {
    log_thread_.post([this, failure] {
      cancel();
      listener_.on_failure(failure);
    });
  });
}

void WorkerExecutor::answer(RoundResult result) {
  listener_.on_answer([result = std::move(result)](WorkerProtocol& protocol) mutable {
    protocol.on_computed(std::move(result.outbox), std::move(result.summary));
  });
}

void WorkerExecutor::load() {
  answer(runner_->load([this](RoundResult round) {
    answer(std::move(round));
    std::optional<Mailbox> mailbox = load_mailboxes_.pop();
    if (!mailbox) throw Cancelled{};
    return std::move(*mailbox);
  }));
}

void WorkerExecutor::superstep(task::Compute task) {
  if (!runner_->relaying()) {
    if (task.release.checkpoint) checkpoint(task.release, task.mailbox);
    if (task.release.stop) return;
  }
  answer(runner_->superstep(task.release, std::move(task.mailbox), task.replay));
}

void WorkerExecutor::checkpoint(const Release& release, const Mailbox& mailbox) {
  const Stopwatch stopwatch;
  auto captured = runner_->capture(checkpoints_, release, mailbox);
  post(checkpoint_thread_, [this, stopwatch, header = release.header,
                            captured = std::move(captured)] {
    CheckpointWritten written{header.round};
    injector_.before_checkpoint(header.superstep);
    try {
      WrittenCheckpoint stored = checkpoints_.write(*captured);
      written.files = std::move(stored.files);
      written.bytes = stored.bytes;
    } catch (const std::system_error& failure) {
      written.error = Error{failure.what()};
    }
    written.seconds = stopwatch.seconds();
    listener_.on_answer([=](WorkerProtocol& protocol) { protocol.on_checkpoint_written(written); });
  });
}

}  // namespace understudy::engine
