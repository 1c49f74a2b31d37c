// One attempt's job thread: what `JobRunner` and `LiveRounds` do, in steps between which anything
// else may happen.

#include <algorithm>

#include "tests/simulator/describe.hpp"
#include "tests/simulator/violation.hpp"
#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

using Reason = RollbackNeeded::Reason;
using Wait = WorkerProtocol::Wait;

const char* doing_in(Place place, Place reached) {
  if (place.phase == Phase::kCompute) return place < reached ? "replaying" : "computing";
  return place.phase == Phase::kLoad ? "loading" : "finishing";
}

bool has_snapshot(const JobShape& job, WorkerId worker, const RoundHeader& header) {
  return job.snapshots && header.phase == Phase::kCompute && header.superstep % 3 == 1 &&
         worker.value + 1 == job.workers;
}

}  // namespace

void World::on_job_thread(Shell& shell, JobStep next) {
  run_on(shell.job_thread, *shell.process, [this, &shell, next] {
    if (shell.runs()) (this->*next)(shell);
  });
}

void World::begin_job(Shell& shell) {
  shell.protocol.emplace(shell.start_command, options_of(shell), *shell.process->memory,
                         storage_.logs);
  shell.frame = Frame(shell.start().header, {});
  begin_round(shell);
  const bool loads = shell.frame.round == Round(0);
  if (!loads) shell.doing = "restoring";
  on_job_thread(shell, loads ? &World::compute : &World::restore);
}

void World::restore(Shell& shell) {
  const Start& start = shell.start();
  if (trace_.print) say(line_for(shell.address(), start.checkpoint ? "Restore" : "Reload"));
  std::optional<CapturedState> captured;
  if (start.checkpoint) {
    captured = storage_.checkpoints.read(*start.checkpoint);
    require(captured || storage_.checkpoints.any_damage() || !referee_->is_current(shell.owner),
            "a checkpoint was pruned under a worker that restores it");
    shell.known_checkpoints[start.header.round] = *start.checkpoint;
  } else if (schedule_.job.reloads) {
    require(start.header.round == Round(schedule_.job.load_rounds),
            "a reload is not of superstep 0");
    captured = {storage_.loaded.at({shell.owner.epoch, shell.owner.worker})};
  }
  if (!captured) {
    referee_->excuse(start.checkpoint ? Excuse::kDamagedCheckpoint : Excuse::kCannotReload,
                     shell.owner.epoch);
    shell.protocol->give_up(
        start.checkpoint ? RollbackNeeded{Reason::kCheckpointDamaged, "wrong checksum"}
                         : RollbackNeeded{Reason::kCannotReload, "the job cannot load alone"});
    return serve(shell);
  }
  shell.state = captured->state;
  shell.frame.mailbox = std::move(captured->mailbox);
  shell.protocol->on_restored();
  if (start.reports_restored) serve(shell);
  if (!shell.runs()) return;
  begin_superstep(shell);
}

void World::begin_round(Shell& shell) {
  shell.place = place_at(shell.frame.header);
  shell.doing = doing_in(shell.place, shell.start().reached.place);
  shell.progress.position = {shell.owner.epoch, shell.frame.round, shell.place};
  shell.progress.waiting = false;
  report_later(shell);
}

void World::begin_superstep(Shell& shell) {
  check_reads(shell);
  if (shell.protocol->checkpoint_due()) capture(shell);
  if (!shell.protocol->hold_due()) return run_superstep(shell);
  shell.doing = "held";
  shell.protocol->hold();
  settle(shell, &World::run_superstep);
}

void World::run_superstep(Shell& shell) {
  if (shell.protocol->stop_due()) return;
  if (shell.owner.epoch >= first_epoch(roots_)) {
    balance_referee_->on_superstep(shell.address(), shell.frame.round);
  }
  referee_->on_superstep(shell.owner, shell.frame.header);
  begin_round(shell);
  on_job_thread(shell, &World::compute);
}

bool World::toss_coin(Shell& shell, std::optional<Journal>& journal) {
  const Frame& frame = shell.frame;
  if (frame.header.phase != Phase::kCompute || frame.folding) return false;
  if (!schedule_.job.records) return !schedule_.job.deterministic && random_.one_in(3);
  const auto earlier = shell.start().recorded.find(frame.round);
  const bool replayed = earlier != shell.start().recorded.end();
  if (replayed) reached_.insert("a recorded call is replayed");
  journal = {shell.progress.position, {}, {random_.one_in(3) ? "heads" : "tails"}};
  if (replayed) journal->recorded = earlier->second;
  return journal->recorded.front() == "heads";
}

void World::compute(Shell& shell) {
  Frame& frame = shell.frame;
  if (trace_.print) say(line_for(shell.address(), frame));
  if (meets_bug(shell, frame.round)) return;
  check_reads(shell);
  deliver_events(shell);
  std::optional<Journal> journal;
  const bool coin = toss_coin(shell, journal);
  if (!schedule_.job.deterministic) referee_->on_coin(shell.owner, frame.round, coin);
  const bool skips = frame.folding && shell.protocol->gathered().skipped;
  shell.made = run_round(schedule_.job, shell.owner.worker, shell.state, frame, coin);
  if (schedule_.errs_after_replay && shell.made.share.call.kind == Call::Kind::kSync &&
      shell.start().reached.round > shell.start().header.round && !shell.protocol->is_logged()) {
    schedule_.errs_after_replay = false;
    shell.made.share.call = {Call::Kind::kAllGather};
    referee_->excuse(Excuse::kMistake, shell.owner.epoch);
  }
  if (skips) {
    shell.made.batches.clear();
    reached_.insert("a replay skips slices");
  }

  if (frame.header.phase == Phase::kFinish) {
    shell.progress.waiting = true;
    shell.protocol->finish({{{.file = std::to_string(storage_.parts.size())}}}, sample(shell));
    storage_.parts.push_back(shell.state);
    return serve(shell);
  }
  if (shell.made.share.call.kind == Call::Kind::kEndOfLoad) {
    storage_.loaded[{shell.owner.epoch, shell.owner.worker}] = shell.state;
  }
  if (journal) shell.protocol->keep(std::move(*journal));
  settle(shell, &World::write_record);
}

void World::write_record(Shell& shell) {
  WorkerProtocol& protocol = *shell.protocol;
  ModelShare& made = shell.made;
  std::vector<OutgoingBatch> batches;
  std::uint64_t bytes = 0;
  for (const ModelBatch& batch : made.batches) {
    Room room = protocol.allocate(kLargestBatch, made.share.transient);
    protocol.shrink(room, batch.size);
    write_batch(batch, room.bytes);
    batches.push_back({batch.to, 0, room});
    bytes += made.share.transient ? 0 : batch.size;
  }
  const RoundHeader& header = shell.frame.header;
  if (header.phase == Phase::kCompute) shell.sent_bytes[header.round] += bytes + kCacheLine;
  Share share = made.share;
  share.value = std::as_bytes(std::span(made.value));
  share.peers = made.peers;
  share.batches = batches;
  share.flags.snapshot = made.share.flags.snapshot =
      is_boundary(share.call) && has_snapshot(schedule_.job, shell.owner.worker, header) &&
      header.superstep >= protocol.control().next_snapshot;
  shell.asked_to_pause = protocol.control().pause && !protocol.is_logged();
  protocol.write(share);
  shell.doing = "publishing";
  on_job_thread(shell, &World::publish_record);
}

void World::publish_record(Shell& shell) {
  if (trace_.print && !shell.protocol->is_logged()) {
    say(line_for(shell.address(), "Publish r" + std::to_string(shell.frame.round.value)));
  }
  shell.protocol->publish();
  shell.doing = "in the barrier";
  point(&shell);
  if (!shell.runs()) return;
  ring(shell);
  shell.progress.waiting = true;
  report_later(shell);
  const Round recovered_at = shell.start().recovered_at;
  if (recovered_at != Round() && shell.frame.round == recovered_at) {
    perform(shell, WorkerStatus{shell.address(), sample(shell)});
  }
  settle(shell, &World::leave_barrier);
}

void World::leave_barrier(Shell& shell) {
  WorkerProtocol& protocol = *shell.protocol;
  Gathered& gathered = protocol.gathered();
  const Share& share = shell.made.share;
  watch_reads(shell, share.use, gathered.mailbox);
  check_bounds(shell);
  if (!is_boundary(share.call)) {
    std::vector<std::string> values;
    values.reserve(gathered.records.size());
    for (std::size_t at = 0; const Record& record : gathered.records) {
      if (!shell.made.hears(shell.owner.worker, gathered.senders[at++])) continue;
      values.emplace_back(reinterpret_cast<const char*>(record.value().data()),
                          record.value().size());
    }
    simulation::receive(shell.frame, share, std::move(values), std::move(gathered.mailbox));
    begin_round(shell);
    return on_job_thread(shell, &World::compute);
  }
  shell.frame = Frame(protocol.header(), std::move(gathered.mailbox));
  require(
      !shell.asked_to_pause || protocol.pauses() || protocol.control().released >= protocol.round(),
      "a request for a pause is ignored");
  if (!protocol.pauses()) return begin_superstep(shell);
  shell.doing = "paused";
  protocol.arrive(share.flags.snapshot ? WorkerOutput{{Part{}}} : WorkerOutput{}, sample(shell));
  settle(shell, &World::begin_superstep);
}

void World::deliver_events(Shell& shell) {
  for (const auto& event : std::exchange(shell.inbox, {})) event(*shell.protocol);
}

// A worker that waits is woken only by an event, or by the one bell that it listens to.
void World::settle(Shell& shell, JobStep next) {
  deliver_events(shell);
  const Wait what = shell.protocol->poll();
  if (shell.protocol->take_posted()) {
    reached_.insert("a record is forwarded");
    ring(shell);
  }
  serve(shell);
  if (!shell.runs()) return;
  if (what == Wait::kNothing) return (this->*next)(shell);
  if (what == Wait::kDisk) reached_.insert("a wait for the disk");

  shell.resume = next;
  shell.listens_to = shell.owner.worker;
  if (what == Wait::kPeers) {
    const Barrier& barrier = shell.protocol->barrier();
    shell.listens_to =
        barrier.announcer_of(barrier.missing()[random_.below(barrier.missing().size())]);
    // Otherwise it would hide a record that is lost for good.
    if (schedule_.job.mistake != JobShape::Mistake::kNone || schedule_.loses_records) {
      notice_long_wait(shell);
    }
  }
  if (!shell.inbox.empty()) wake(shell);
}

void World::notice_long_wait(Shell& shell) {
  constexpr Microseconds kLongWait = 1'000'000;
  if (std::exchange(shell.timer_set, true)) return;
  agenda_.after(kLongWait, [this, &shell] {
    shell.timer_set = false;
    if (shell.runs()) post(shell, [](WorkerProtocol& protocol) { protocol.on_long_wait(); });
  });
}

void World::wake(Shell& shell) {
  const JobStep next = std::exchange(shell.resume, nullptr);
  if (next == nullptr) return;
  run_on(shell.job_thread, *shell.process, [this, &shell, next] {
    if (shell.runs()) settle(shell, next);
  });
}

void World::ring(const Shell& ringer) {
  for (Process* process : hosts_processes_.at(ringer.process->memory)) {
    for (const WorkerId worker : placement_.workers_of(process->id)) {
      Shell* shell = process->shells[worker.value];
      if (shell != nullptr && shell->listens_to == ringer.owner.worker) wake(*shell);
    }
  }
}

void World::watch_reads(Shell& shell, Share::Use use, const Mailbox& mailbox) {
  if (use == Share::Use::kWholeSuperstep) shell.reads = {};
  shell.reads.front().clear();
  auto& reads = shell.reads.at(static_cast<std::size_t>(use));
  reads.clear();
  for (const auto& [sender, batches] : mailbox) {
    for (const Batch& batch : batches) {
      const Slot* slot = shell.process->memory->slot_of(batch.payload.bytes().data());
      if (slot != nullptr) reads.emplace_back(slot, slot->serial);
    }
  }
}

void World::check_reads(const Shell& shell) {
  for (const auto& reads : shell.reads) {
    for (const auto& [slot, serial] : reads) {
      require(slot->serial == serial, "a segment is freed while a worker reads it");
    }
  }
}

void World::check_bounds(const Shell& shell) {
  if (!referee_->is_current(shell.owner)) return;
  const WorkerProtocol& protocol = *shell.protocol;
  const std::uint64_t segment = shell.process->memory->segment_bytes;
  constexpr std::uint64_t kSpareSegments = 24;
  const std::uint64_t kept = options_of(shell).log ? schedule_.log_memory / 4 * 5 : 0;
  // Only a worker that sends can free what its earlier attempts have left.
  require(shell.owner.attempt != Attempt(1) ||
              protocol.segments().held_bytes() <= kept + kSpareSegments * segment,
          "a log outgrows its memory");

  const Round replay_from = protocol.control().replay_from;
  referee_->check_log(shell.sent_bytes, replay_from);
  if (shell.log_thread >= agenda_.now() || protocol.has_actions()) return;
  for (const SegmentName& name : storage_.logs.list(shell.owner.worker, shell.owner.epoch)) {
    require(name.last >= replay_from ||
                name.origin.value != shell.process->memory->heads[name.worker.value].origin,
            "stored segments pile up");
  }
}

}  // namespace understudy::engine::simulation
