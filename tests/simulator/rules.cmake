# The protocol's rules, each with a patch that takes it out: see take_out_rules.cmake.

# Getting the batches that a recovery needs.
rule("A replaying worker retains what it produces" actors/worker_protocol.cpp
  [[outgoing_.retain(round.next(), std::move(outbox), round == newest_);]]
  [[outgoing_.retain(round.next(), round == newest_ ? outbox : Outbox(), round == newest_);]])
rule("A restarted worker asks its peers" actors/incoming.cpp
  [[doubtful_from_all_(doubtful)]] [[doubtful_from_all_(0)]])
rule("Peers ask a restarted worker" actors/worker_protocol.cpp
  [[incoming_.discard(peer);
  doubt(peer);]] [[incoming_.discard(peer);]])
rule("A sender says when a batch is gone" actors/outgoing.cpp
  [[nullptr) {
    post_(peer, mailbox, Gone{});]] [[nullptr) {]])
rule("Unsealed batches of earlier attempts are discarded" actors/worker_protocol.cpp
  [[incoming_.discard(peer);]] "")
rule("Senders retain a mailbox until it is logged everywhere" actors/worker_protocol.cpp
  [[release.replay_from : newest_);]] [[release.replay_from : newest_.next());]])

# Losing a host, and its logs with it.
rule("Batches for other hosts are retained until a checkpoint" actors/worker_protocol.cpp
  [[outgoing_.drop_before(newest_, *options_.neighbours);]] [[outgoing_.drop_before(newest_);]])
rule("A replaying worker keeps everything for those that have moved with it" actors/worker_protocol.cpp
  [[actions_.emplace_back(task::Restore{]]
  [[if (retains_for_others()) outgoing_.drop_before(newest_);
    actions_.emplace_back(task::Restore{]])
rule("Workers that are spread over the survivors are neighbours no more" supervision/fleet.cpp
  [[if (!together) berth.neighbours = placement_.range_of(process);]] "")
rule("Workers leave a host only all together" supervision/fleet.cpp
  [[placement_.at_home_with(process)};]] [[{WorkerId(0), WorkerId(options_.workers)}};]])

# Releases and digests.
rule("The coordinator keeps the releases" supervision/coordinator.cpp
  [[if (loading || options_.mode != RecoveryMode::kConfined) history_]] [[history_]])
rule("A restarted worker is handed its digests" supervision/coordinator.cpp
  [[.digest = entry.digests[worker.value],]] "")
rule("Replayed batches leave only after their digest has matched" actors/worker_protocol.cpp
  [[give_up(Reason::kNotDeterministic,]]
  [[outbox.erase(self_.worker);
    outgoing_.retain(round.next(), std::move(outbox), round == newest_);
    give_up(Reason::kNotDeterministic,]])
rule("A failure cancels the arrival" supervision/recovery_plan.cpp
  [[if (lost.arrival) ++awaited_;
  lost.arrival.reset();]] ""
  [[workers_[worker.value] = {Status::kLive, start_for(worker)};]]
  [[workers_[worker.value].status = Status::kLive;
    workers_[worker.value].start = start_for(worker);]])
rule("A failure does not cancel the digest" supervision/recovery_plan.cpp
  [[lost.arrival.reset();]] [[lost.arrival.reset(); history_.record(worker, {});]])
rule("A rollback forgets the digests" supervision/recovery_plan.cpp
  [[history_.clear();]] [[const History old = std::exchange(history_, {});]]
  [[stop_released_ = false;]]
  [[stop_released_ = false;
  for (const History::Entry& entry : old.entries()) {
    for (WorkerId worker; entry.cue.round == base_ && worker.value < workers_.size(); ++worker.value) {
      history_.record(worker, {.summary = {.digest = entry.digests[worker.value]}});
    }
  }]])

# Checkpoints.
rule("One checkpoint is open at a time" supervision/coordinator.cpp
  [[if (ledger_.open()) {]] [[if (ledger_.committing()) {]]
  [[checkpoint && !ledger_.open());]] [[checkpoint && !ledger_.committing());]])
rule("A failure abandons the open checkpoint" supervision/recovery_plan.cpp
  [[ledger_.abandon();
  chronicle_.on_failed]] [[chronicle_.on_failed]])
rule("The next release starts another checkpoint" supervision/checkpoint_ledger.cpp
  [[overdue_ = true;]] "")
rule("A recovery waits for the commit under way" supervision/coordinator.cpp
  [[if (!ending() && !ledger_.committing()) recover(now);]] [[if (!ending()) recover(now);]])
rule("A damaged checkpoint is passed over" supervision/recovery_plan.cpp
  [[ledger_.discard_newest();]] "")
rule("Pruning spares what is committed" supervision/coordinator.cpp
  [[action::Prune{ledger_.committed(),]] [[action::Prune{{},]])

# Logs. Their reader is modelled, so the second patch is to the model.
rule("A worker arrives only once its mailbox is logged" actors/worker_protocol.cpp
  [[|| running_.logging) return;]] [[) return;]])
rule("A log is the union of the attempts' files" tests/simulator/storage.cpp
  [[entry.owner.attempt < reader.attempt]] [[entry.owner.attempt.next() == reader.attempt]])
rule("What peers supply is logged too" actors/worker_protocol.cpp
  [[if (!logged && expects_peers(release))]]
  [[if (!logged && expects_peers(release) && recalled_ != round)]])
rule("A worker that cannot log arrives without its log" actors/worker_protocol.cpp
  [[running_.logging = false;]] [[running_.logging = !error.empty();]])
rule("A missing log brings a warning" supervision/coordinator.cpp
  [[if (!arrival.log_error.empty())]] [[if (false)]])

# Links.
rule("Letters for a later attempt or epoch are held" actors/gate.cpp
  [[else if (to > attempt_)
      held_]] [[else if (to > attempt_ && item.index() == 0)
      held_]])
rule("Repeated batches are dropped" actors/incoming.cpp
  [[if (delivery.sequence < stream.batches.size()) return;]]
  [[if (delivery.sequence < stream.batches.size()) delivery.sequence = stream.batches.size();]])
rule("Batches are asked for again after a broken link" actors/worker_protocol.cpp
  [[doubt(peer);
  advance();]] [[advance();]])
rule("Reports are repeated after a broken link" actors/worker_protocol.cpp
  [[for (const auto& [kind, report] : reported_) actions_.emplace_back(report);]] "")

# Bounds.
rule("Batches wait for credit" actors/outgoing.cpp
  [[ && stream.in_flight_bytes < credit_bytes_]] "")
rule("Senders drop what is logged everywhere" actors/worker_protocol.cpp
  [[outgoing_.drop_before(retains_for_others() ? release.replay_from : newest_);]] "")
rule("Logs are trimmed" actors/worker_protocol.cpp
  [[logging.emplace_back(task::TrimLog{release.replay_from});]] "")
rule("While checkpoints fail, the oldest is dropped" supervision/coordinator.cpp
  [[if (!over_budget(1)) return;]] [[return;]])
rule("Over budget, the release waits for the checkpoint" supervision/coordinator.cpp
  [[ || over_budget(2)]] "")
rule("Checkpoint files are pruned" supervision/coordinator.cpp
  [[ledger_.take_litter()]] [[false]])

# Keeping a checkpoint of the last superstep.
rule("A failure does not cost the final checkpoint" supervision/recovery_plan.cpp
  [[repeated_for_final_ = false;]] "")
