#include "actors/runtime/worker_executor.hpp"

#include "actors/runtime/task_context.hpp"
#include "base/overloaded.hpp"

namespace understudy::engine {

WorkerExecutor::WorkerExecutor(std::shared_ptr<const WorkerContext> context, WorkerCommand start,
                               std::shared_ptr<WorkerExecutor> predecessor)
    : context_(std::move(context)),
      start_(std::move(start)),
      epoch_(std::get<Start>(start_.body).epoch),
      predecessor_(std::move(predecessor)),
      disk_(context_->store),
      injector_(*context_, disk_.store(), start_.to.worker),
      segments_(injector_.store()),
      checkpoints_(injector_.store(), start_.to.worker, epoch_, start_.to.attempt),
      outgoing_(*context_->log, segments_, start_.to, epoch_, context_->options.window,
                [this](PeerMessage message) { listener_.send({std::move(message)}); }) {}

void WorkerExecutor::begin(Listener listener) {
  listener_ = std::move(listener);
  post(job_thread_, place_at(std::get<Start>(start_.body).header), [this] { run_job(); });
}

void WorkerExecutor::run_job() {
  reserve_signal_stack();
  if (predecessor_) succeed(*std::exchange(predecessor_, nullptr));
  const auto write = [this](const RoundHeader& header, auto captured, Stopwatch stopwatch) {
    post(checkpoint_thread_, place_at(header),
         [this, header, captured, stopwatch] { write_checkpoint(header, *captured, stopwatch); });
  };
  const AttemptParts parts{*context_, injector_, segments_,
                           inbox_,    board_,    std::bind_front(&WorkerExecutor::act, this)};
  runner_.emplace(start_, parts, disk_.store(), checkpoints_, write, held_).run();
  inbox_.close();
}

void WorkerExecutor::succeed(WorkerExecutor& last) {
  last.join();
  const Start& start = std::get<Start>(start_.body);
  if (!last.held_ || last.held_->round() != start.header.round) return;
  if (!start.checkpoint || last.written_ != start.checkpoint) return;
  held_ = std::move(last.held_);
  checkpoints_.inherit(last.checkpoints_);
}

void WorkerExecutor::on_command(WorkerCommand command) {
  inbox_.post(
      [command = std::move(command)](WorkerProtocol& protocol) { protocol.on_command(command); });
}

void WorkerExecutor::on_peer_message(PeerMessage message) {
  std::optional<PeerMessage> request;
  if (std::holds_alternative<Request>(message.body)) request = message;
  inbox_.post([message = std::move(message)](WorkerProtocol& protocol) mutable {
    protocol.on_peer_message(std::move(message));
  });
  if (request) post(log_thread_, {}, [this, asked = *request] { outgoing_.answer(asked); });
}

void WorkerExecutor::on_peer_links(std::vector<WorkerId> peers) {
  inbox_.post([peers = std::move(peers)](WorkerProtocol& protocol) {
    for (const WorkerId peer : peers) protocol.on_peer_link(peer);
  });
}

void WorkerExecutor::on_connection(Address peer, std::shared_ptr<Session> session) {
  inbox_.post([this, peer, session = std::move(session)](WorkerProtocol& /*protocol*/) {
    runner_->connections().add(peer, session);
  });
}

void WorkerExecutor::act(std::vector<WorkerAction> actions) {
  const Place place = this_thread_task()->place;
  std::vector<Message> messages;
  const Overloaded perform{
      [&](Spill& task) { post(log_thread_, place, [this, task] { spill(task); }); },
      [&](TrimLog& task) {
        post(log_thread_, place,
             [this, task] { segments_.trim(start_.to.worker, epoch_, task.round); });
      },
      [&](auto& message) { messages.emplace_back(std::move(message)); },
  };
  for (WorkerAction& action : actions) std::visit(perform, action);
  if (!messages.empty()) listener_.send(std::move(messages));
}

void WorkerExecutor::spill(const Spill& spill) {
  try {
    segments_.write(spill.name, spill.bytes);
  } catch (const std::system_error& failure) {
    send_status(LogFailed{{failure.what()}});
  }
  inbox_.post([serial = spill.serial](WorkerProtocol& protocol) { protocol.on_spilled(serial); });
}

void WorkerExecutor::write_checkpoint(const RoundHeader& header,
                                      const WorkerCheckpoints::CapturedState& captured,
                                      Stopwatch stopwatch) {
  CheckpointWritten written{header.round};
  injector_.before_checkpoint(header.superstep);
  try {
    WrittenCheckpoint stored = checkpoints_.write(captured);
    written_ = written.files = std::move(stored.files);
    written.bytes = stored.bytes;
  } catch (const std::system_error& failure) {
    written.error = Error{failure.what()};
  }
  written.seconds = stopwatch.seconds();
  send_status(std::move(written));
}

void WorkerExecutor::send_status(decltype(WorkerStatus::body) body) const {
  listener_.send({WorkerStatus{start_.to, std::move(body)}});
}

void WorkerExecutor::cancel() {
  inbox_.close();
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

void WorkerExecutor::post(TaskThread& thread, Place place, std::function<void()> task) {
  thread.post([this, place, task = std::move(task)] {
    this_thread_task() = {start_.to.worker, place};
    try {
      task();
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      Failure failure = failure_from_current_exception();
      cancel();
      Progress last = board_.sample();
      failure.reached = last.position;
      last.waiting = false;
      send_status(std::move(last));
      listener_.on_failure(std::move(failure));
    }
  });
}

}  // namespace understudy::engine
