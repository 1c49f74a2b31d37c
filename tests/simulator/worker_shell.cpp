// The shell around one attempt's protocol: its actor, and its log and checkpoint threads.

#include <algorithm>

#include "tests/simulator/describe.hpp"
#include "tests/simulator/violation.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {

World::Shell::Shell(const WorkerCommand& command, Process& home)
    : owner{command.to.worker, std::get<Start>(command.body).epoch, command.to.attempt},
      process(&home),
      start_command(command),
      place(place_at(start().header)) {}

WorkerOptions World::options_of(const Shell& shell) const {
  const Hosting& hosting = shell.start().hosting;
  const WorkerRange local = schedule_.options.transport == Transport::kTls
                                ? placement_.range_of(shell.process->id)
                                : hosting.neighbours;
  return {.log = schedule_.options.recovery.mode == RecoveryMode::kConfined,
          .local = local,
          .forwards = hosting.forwards(local),
          .window = schedule_.window,
          .least_log_memory = schedule_.log_memory,
          .most_log_memory = schedule_.log_memory,
          .rounds_among_peers = schedule_.rounds_among_peers};
}

void World::admit(Process& process, WorkerId worker, AttemptFilter::Item item) {
  AttemptFilter& filter = process.filters[worker.value];
  Shell*& shell = process.shells[worker.value];
  for (AttemptFilter::Item& passed : filter.admit(std::move(item))) {
    auto* command = std::get_if<WorkerCommand>(&passed);
    if (command != nullptr && std::holds_alternative<Start>(command->body)) {
      shell = &start_attempt(process, *command, shell);
    } else if (!shell->runs()) {
      continue;
    } else if (command != nullptr) {
      post(*shell, [sent = std::move(*command)](WorkerProtocol& to) { to.on_command(sent); });
    } else {
      hand_over(*shell, std::get<PeerMessage>(passed));
    }
  }
  if (filter.held() == 0) return;
  reached_.insert("held messages");
  require(shell == nullptr || !referee_->is_current(shell->owner), "messages are held for nobody");
}

// The job begins once the threads of the last attempt have ended.
World::Shell& World::start_attempt(Process& process, const WorkerCommand& start, Shell* last) {
  Shell& shell = shells_.emplace_back(start, process);
  const bool all_local = options_of(shell).local.size() == schedule_.job.workers;
  require(all_local_.try_emplace(shell.owner.epoch, all_local).first->second == all_local,
          "some attempts of an epoch log digests, and others do not");
  if (last != nullptr) {
    last->ended = true;
    shell.job_thread = std::max({last->job_thread, last->log_thread, last->checkpoint_thread});
  }
  shell.outgoing.emplace(
      *process.memory, storage_.logs, shell.address(), shell.owner.epoch, schedule_.window,
      [this, &shell](PeerMessage answer) { send_answer(shell, std::move(answer)); });
  on_job_thread(shell, &World::begin_job);
  return shell;
}

// The log's thread may be held up between finding that a record is not published and saying so.
void World::send_answer(Shell& shell, PeerMessage answer) {
  if (schedule_.steady || !std::holds_alternative<Pending>(answer.body))
    return perform(shell, std::move(answer));
  agenda_.after(random_.one_in(3) ? 30 * draw_delay() : 0, [this, &shell, answer] {
    if (shell.runs()) perform(shell, answer);
  });
}

void World::hand_over(Shell& shell, const PeerMessage& message) {
  post(shell, [message](WorkerProtocol& protocol) { protocol.on_peer_message(message); });
  if (!std::holds_alternative<Request>(message.body)) return;
  run_on(shell.log_thread, *shell.process, [&shell, message] {
    if (shell.runs()) shell.outgoing->answer(message);
  });
}

void World::post(Shell& shell, std::function<void(WorkerProtocol&)> event) {
  shell.inbox.push_back(std::move(event));
  wake(shell);
}

void World::serve(Shell& shell) {
  for (WorkerAction& action : shell.protocol->take_actions()) {
    point(&shell);
    if (!shell.runs()) return;
    if (trace_.print) say(line_for(shell.address(), action));
    std::visit([&](auto& body) { perform(shell, std::move(body)); }, action);
  }
}

void World::perform(Shell& shell, PeerMessage message) {
  const ProcessId to = placement_.process_of(message.to.worker);
  if (const auto* delivery = std::get_if<Delivery>(&message.body)) {
    require(message.to.attempt != kAnyAttempt || delivery->piece < schedule_.window.pieces,
            "more than a window is sent unasked");
    if (delivery->piece >= schedule_.window.pieces) reached_.insert("a record of several windows");
    if (schedule_.loses_records && message.to.attempt == kAnyAttempt && random_.one_in(20)) {
      reached_.insert("a record is lost unnoticed");
      return;
    }
  } else if (const auto* request = std::get_if<Request>(&message.body)) {
    require(request->count <= schedule_.window.pieces, "more than a window is asked for");
  }
  ++peer_messages_;
  send(*shell.process, to, std::move(message));
}

void World::perform(Shell& shell, WorkerStatus status) {
  if (!shell.runs()) return;
  if (std::holds_alternative<LogFailed>(status.body))
    referee_->excuse(Excuse::kLostLog, shell.owner.epoch);
  shell.repeater.remember(status);
  send(*shell.process, kRoot, std::move(status));
}

void World::perform(Shell& shell, Spill spill) {
  ++shell.log_writes;
  run_on(shell.log_thread, *shell.process, [this, &shell, spill] {
    --shell.log_writes;
    if (fails(log_errors_[shell.owner.worker.value])) {
      reached_.insert("failed log write");
      referee_->excuse(Excuse::kLostLog, shell.owner.epoch);
      perform(shell, WorkerStatus{shell.address(), LogFailed{{"disk full"}}});
    } else {
      storage_.logs.write(spill.name, spill.bytes);
    }
    if (!referee_->is_current(shell.owner)) reached_.insert("log write by the dead");
    point(&shell);
    post(shell, [serial = spill.serial](WorkerProtocol& protocol) { protocol.on_spilled(serial); });
  });
}

void World::perform(Shell& shell, TrimLog trim) {
  run_on(shell.log_thread, *shell.process, [this, &shell, trim] {
    storage_.logs.trim(shell.owner.worker, shell.owner.epoch, trim.round);
  });
}

void World::capture(Shell& shell) {
  std::optional<std::string> shared;
  const auto base =
      shell.known_checkpoints.find(shell.protocol->control().committed.value_or(Round(0)));
  if (base != shell.known_checkpoints.end()) {
    shared = random_.one_in(2) ? base->second.front() : base->second.back();
  }
  CapturedState captured{shell.state, shell.frame.mailbox};
  for (auto& [sender, batches] : captured.mailbox) {
    for (Batch& batch : batches) batch.payload = Payload::copy_of(batch.payload.bytes());
  }
  ++shell.checkpoint_writes;
  const auto write = [this, &shell, shared, round = shell.frame.round, captured] {
    --shell.checkpoint_writes;
    CheckpointWritten written{.round = round, .bytes = 1000, .seconds = 0.001};
    if (fails(checkpoint_errors_[shell.owner.worker.value])) {
      written.error = Error{"disk full"};
      reached_.insert("failed checkpoint write");
      referee_->on_checkpoint_error(shell.owner.epoch, round);
    } else {
      written.files = storage_.checkpoints.write(shell.owner, round, captured, shared);
      shell.known_checkpoints[round] = written.files;
      referee_->check_checkpoint_files(shell.owner.worker);
      if (!referee_->is_current(shell.owner)) reached_.insert("checkpoint write by the dead");
    }
    point(&shell);
    perform(shell, WorkerStatus{shell.address(), written});
  };
  run_on(shell.checkpoint_thread, *shell.process, write);
}

Progress World::sample(Shell& shell) {
  shell.unreported = false;
  ++shell.progress.serial;
  return shell.progress;
}

// As the actor's timer does.
void World::report_later(Shell& shell) {
  constexpr Microseconds kSteadyGap = 1'000'000;
  shell.unreported = true;
  if (std::exchange(shell.report_due, true)) return;
  agenda_.after(schedule_.steady ? kSteadyGap : 12 * draw_delay(), [this, &shell] {
    shell.report_due = false;
    if (shell.unreported) perform(shell, WorkerStatus{shell.address(), sample(shell)});
  });
}

}  // namespace understudy::engine::simulation
