// The shell around one attempt's protocol: its job, log and checkpoint threads.

#include <algorithm>

#include "actors/protocol/credit.hpp"
#include "tests/simulator/describe.hpp"
#include "tests/simulator/violation.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

using Reason = RollbackNeeded::Reason;

const char* doing_in(const task::Compute& compute) {
  if (compute.replay) return "replaying";
  const Phase phase = compute.release.header.phase;
  return phase == Phase::kLoad ? "loading" : phase == Phase::kFinish ? "finishing" : "computing";
}

}  // namespace

World::Shell::Shell(const WorkerCommand& start, WorkerOptions options, Process& home)
    : owner{start.to.worker, std::get<Start>(start.body).epoch, start.to.attempt, home.node},
      process(&home),
      protocol(start, options),
      rejoins_at(std::get<Start>(start.body).releases.back().header.round),
      next_round(std::get<Start>(start.body).releases.front().header.round) {}

void World::admit(Process& process, WorkerId worker, AttemptFilter::Item item) {
  AttemptFilter& filter = process.filters[worker.value];
  Shell*& shell = process.shells[worker.value];
  for (AttemptFilter::Item& passed : filter.admit(std::move(item))) {
    const auto* command = std::get_if<WorkerCommand>(&passed);
    if (command != nullptr && std::holds_alternative<Start>(command->body)) {
      if (shell != nullptr) shell->ended = true;
      const bool log = schedule_.options.recovery.mode == RecoveryMode::kConfined;
      WorkerOptions options{log, schedule_.credit_bytes};
      if (schedule_.options.cluster) options.neighbours = process.neighbours;
      shell = &shells_.emplace_back(*command, options, process);
    } else if (shell->ended || !process.alive) {
      continue;
    } else if (command != nullptr) {
      shell->protocol.on_command(*command);
    } else {
      hand_over(*shell, std::move(std::get<PeerMessage>(passed)));
    }
    serve(*shell);
  }
  if (filter.held() == 0) return;
  reached_.insert("held letters");
  require(shell == nullptr || !referee_->is_current(shell->owner), "letters are held for nobody");
}

void World::hand_over(Shell& shell, PeerMessage peer_message) {
  const auto* receipt = std::get_if<Receipt>(&peer_message.body);
  const auto* request = std::get_if<Request>(&peer_message.body);
  if (receipt != nullptr || request != nullptr) {
    std::uint32_t& count = shell.acknowledged[{peer_message.from, peer_message.mailbox}];
    count = std::max(count, receipt != nullptr ? receipt->count : request->count);
  }
  shell.protocol.on_peer_message(std::move(peer_message));
}

/// Hands a thread's answer to the protocol, unless a fault comes between the work and the answer.
template <class Answer>
void World::answer(Shell& shell, Answer tell) {
  point(&shell);
  if (shell.ended || !shell.process->alive) return;
  tell(shell.protocol);
  serve(shell);
}

void World::serve(Shell& shell) {
  const std::uint64_t since_checkpoint =
      schedule_.options.cluster
          ? shell.next_round.value - std::min(shell.next_round, shell.replay_from).value
          : 0;
  require(shell.protocol.outgoing().retained_mailboxes() <= 2 + since_checkpoint,
          "retained batches pile up");
  require(shell.protocol.incoming().unsealed_mailboxes() <= 3, "unsealed mailboxes pile up");
  for (WorkerAction& action : shell.protocol.take_actions()) {
    point(&shell);
    if (shell.ended || !shell.process->alive) return;
    if (trace_.print) say(line_for(shell.address(), action));
    std::visit([&](auto& body) { perform(shell, std::move(body)); }, action);
  }
}

void World::perform(Shell& shell, PeerMessage peer_message) {
  if (const auto* delivery = std::get_if<Delivery>(&peer_message.body);
      delivery && delivery->sequence > 0) {
    const auto found = shell.acknowledged.find({peer_message.to, peer_message.mailbox});
    std::uint64_t in_flight_bytes = 0;
    for (std::uint32_t earlier = found == shell.acknowledged.end() ? 0 : found->second;
         earlier < delivery->sequence; ++earlier) {
      in_flight_bytes += credit_for({}) + batch_bytes(earlier);
    }
    require(in_flight_bytes < schedule_.credit_bytes, "a batch leaves without credit");
  }
  const ProcessId to = placement_.process_of(peer_message.to.worker);
  send(*shell.process, to, std::move(peer_message));
}

void World::perform(Shell& shell, WorkerStatus status) {
  if (std::holds_alternative<Arrival>(status.body)) shell.doing = "in the barrier";
  send(*shell.process, kRoot, std::move(status));
}

void World::perform(Shell& shell, task::Restore restore) {
  shell.doing = "restoring";
  run_on(shell.job_thread, *shell.process, [this, &shell, restore = std::move(restore)] {
    if (!restore.checkpoint) return reload(shell);
    std::optional<CapturedState> captured = storage_.checkpoints.read(*restore.checkpoint);
    if (!captured) {
      require(storage_.checkpoints.any_damage() || !referee_->is_current(shell.owner),
              "a checkpoint was pruned under a worker that restores it");
      referee_->excuse(Excuse::kDamagedCheckpoint, shell.owner.epoch);
      return answer(shell, [](WorkerProtocol& protocol) {
        protocol.give_up(Reason::kCheckpointDamaged, "wrong checksum");
      });
    }
    shell.state = captured->state;
    shell.known_checkpoints[restore.round] = *restore.checkpoint;
    answer(shell,
           [&](WorkerProtocol& protocol) { protocol.on_restored(std::move(captured->mailbox)); });
  });
}

void World::reload(Shell& shell) {
  if (!schedule_.job.reloads) {
    referee_->excuse(Excuse::kCannotReload, shell.owner.epoch);
    answer(shell, [](WorkerProtocol& protocol) {
      protocol.give_up(Reason::kCannotReload, "the job cannot load alone");
    });
    return;
  }
  require(shell.next_round == Round(schedule_.job.load_rounds), "a reload is not of superstep 0");
  shell.state = storage_.loaded.at({shell.owner.epoch, shell.owner.worker});
  answer(shell, [](WorkerProtocol& protocol) { protocol.on_restored({}); });
}

void World::perform(Shell& shell, task::Compute compute) {
  const RoundHeader& header = compute.release.header;
  require(std::exchange(shell.next_round, header.round.next()) == header.round,
          "an attempt skips a round or computes it twice");
  require(compute.replay == (header.round < shell.rejoins_at), "a replay is mistaken for new work");
  shell.replay_from = compute.release.replay_from;
  shell.place = {header.phase, header.superstep};
  shell.doing = doing_in(compute);
  if (compute.release.checkpoint) {
    run_on(shell.job_thread, *shell.process, [this, &shell, compute] { capture(shell, compute); });
  }
  if (compute.release.stop) return;
  run_on(shell.job_thread, *shell.process,
         [this, &shell, compute = std::move(compute)] { run_job(shell, compute); });
}

void World::capture(Shell& shell, const task::Compute& compute) {
  std::optional<std::string> shared;
  const auto base = shell.known_checkpoints.find(compute.release.committed.value_or(Round(0)));
  if (base != shell.known_checkpoints.end()) {
    shared = random_.one_in(2) ? base->second.front() : base->second.back();
  }
  ++shell.checkpoint_writes;
  const auto write = [this, &shell, shared, round = compute.release.header.round,
                      captured = CapturedState{shell.state, compute.mailbox}] {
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
    answer(shell, [&](WorkerProtocol& protocol) { protocol.on_checkpoint_written(written); });
  };
  run_on(shell.checkpoint_thread, *shell.process, write);
}

void World::run_job(Shell& shell, const task::Compute& compute) {
  const RoundHeader& header = compute.release.header;
  if (meets_bug(shell, header.round)) return;
  const bool coin =
      !schedule_.job.deterministic && header.phase == Phase::kCompute && random_.one_in(3);
  RoundResult result =
      run_round(schedule_.job, shell.owner.worker, shell.state, header, compute.mailbox, coin);
  RoundSummary& summary = result.summary;
  if (header.phase == Phase::kLoad || schedule_.options.recovery.mode != RecoveryMode::kConfined) {
    summary.digest.reset();
  }
  if (header.phase == Phase::kLoad && summary.halt) {
    storage_.loaded[{shell.owner.epoch, shell.owner.worker}] = shell.state;
  } else if (header.phase == Phase::kFinish) {
    summary.output.parts = {{.file = std::to_string(storage_.parts.size())}};
    storage_.parts.push_back(shell.state);
  }
  referee_->on_computed(shell.owner, header.round, summary.digest);
  answer(shell, [&](WorkerProtocol& protocol) {
    protocol.on_computed(std::move(result.outbox), std::move(summary));
  });
}

void World::perform(Shell& shell, task::Log log) {
  ++shell.log_writes;
  run_on(shell.log_thread, *shell.process, [this, &shell, log = std::move(log)]() mutable {
    --shell.log_writes;
    const bool failed = fails(log_errors_[shell.owner.worker.value]);
    const std::uint64_t bytes = storage_.logs.append(
        shell.owner, log.round, failed ? std::nullopt : std::optional(std::move(log.mailbox)));
    referee_->check_log(shell.owner);
    if (failed) reached_.insert("failed log write");
    if (!referee_->is_current(shell.owner)) reached_.insert("log write by the dead");
    answer(shell, [&](WorkerProtocol& protocol) {
      protocol.on_logged(bytes, failed ? std::optional(Error{"disk full"}) : std::nullopt);
    });
  });
}

void World::perform(Shell& shell, task::ReadLog read_log) {
  run_on(shell.log_thread, *shell.process, [this, &shell, round = read_log.round] {
    std::optional<Mailbox> mailbox = storage_.logs.read(shell.owner, round);
    // The senders must still have the newest mailbox, so its loss excuses nothing.
    if (!mailbox && round < shell.rejoins_at && storage_.logs.spoiled(shell.owner, round)) {
      referee_->excuse(Excuse::kLostLog, shell.owner.epoch);
    }
    answer(shell, [&](WorkerProtocol& protocol) { protocol.on_log_read(std::move(mailbox)); });
  });
}

void World::perform(Shell& shell, task::TrimLog trim) {
  run_on(shell.log_thread, *shell.process,
         [this, &shell, trim] { storage_.logs.trim(shell.owner, trim.round); });
}

}  // namespace understudy::engine::simulation
