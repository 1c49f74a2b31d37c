# The protocol's rules, each with a patch that takes it out: see take_out_rules.cmake.

# Getting the batches that a recovery needs.
rule("A replaying worker retains what it produces" actors/protocol/worker_protocol.cpp
  [[outgoing_.retain(round.next(), std::move(outbox), round == newest_);]]
  [[outgoing_.retain(round.next(), round == newest_ ? outbox : Outbox(), round == newest_);]])
rule("A restarted worker asks its peers" actors/protocol/incoming.cpp
  [[resync_all_through_(resync_through)]] [[resync_all_through_(0)]])
rule("Peers ask a restarted worker" actors/protocol/worker_protocol.cpp
  [[incoming_.discard(peer);
  resync(peer);]] [[incoming_.discard(peer);]])
rule("A sender says when a batch is gone" actors/protocol/outgoing.cpp
  [[nullptr) {
    send_(peer, mailbox, Gone{});]] [[nullptr) {]])
rule("Unsealed batches of earlier attempts are discarded" actors/protocol/worker_protocol.cpp
  [[incoming_.discard(peer);]] "")
rule("Senders retain a mailbox until it is logged everywhere" actors/protocol/worker_protocol.cpp
  [[release.replay_from : newest_);]] [[release.replay_from : newest_.next());]])

# Losing a host, and its logs with it.
rule("Batches for other hosts are retained until a checkpoint" actors/protocol/worker_protocol.cpp
  [[outgoing_.drop_before(newest_, *options_.neighbours);]] [[outgoing_.drop_before(newest_);]])
rule("A replaying worker keeps everything for those that have moved with it" actors/protocol/worker_protocol.cpp
  [[actions_.emplace_back(task::Restore{]]
  [[if (retains_for_others()) outgoing_.drop_before(newest_);
    actions_.emplace_back(task::Restore{]])
rule("Workers that are spread over the survivors are neighbours no more" supervision/core/node_pool.cpp
  [[if (!together) assignment.neighbours = placement_.range_of(process);]] "")
rule("Workers leave a host only all together" supervision/core/node_pool.cpp
  [[placement_.at_home_with(process)};]] [[{WorkerId(0), WorkerId(options_.workers)}};]])

# Releases and digests.
rule("The coordinator keeps the releases" supervision/core/coordinator.cpp
  [[if (loading || options_.mode != RecoveryMode::kConfined) history_]] [[history_]])
rule("A restarted worker is handed its digests" supervision/core/coordinator.cpp
  [[.digest = entry.digests[worker.value],]] "")
rule("Replayed batches leave only after their digest has matched" actors/protocol/worker_protocol.cpp
  [[give_up(Reason::kNotDeterministic,]]
  [[outbox.erase(self_.worker);
    outgoing_.retain(round.next(), std::move(outbox), round == newest_);
    give_up(Reason::kNotDeterministic,]])
rule("A failure cancels the arrival" supervision/core/coordinator_recovery.cpp
  [[if (lost.arrival) ++awaited_;
  lost.arrival.reset();]] ""
  [[workers_[worker.value] = {Status::kLive, start_for(worker)};]]
  [[workers_[worker.value].status = Status::kLive;
    workers_[worker.value].start = start_for(worker);]])
rule("A failure does not cancel the digest" supervision/core/coordinator_recovery.cpp
  [[lost.arrival.reset();]] [[lost.arrival.reset(); history_.record(worker, {});]])
rule("A rollback forgets the digests" supervision/core/coordinator_recovery.cpp
  [[history_.clear();]] [[const ReleaseHistory old = std::exchange(history_, {});]]
  [[awaited_ = 0;]]
  [[awaited_ = 0;
  for (const ReleaseHistory::Entry& entry : old.entries()) {
    for (WorkerId worker; entry.header.round == base_ && worker.value < workers_.size(); ++worker.value) {
      history_.record(worker, {.summary = {.digest = entry.digests[worker.value]}});
    }
  }]])

# Checkpoints.
rule("One checkpoint is open at a time" supervision/core/coordinator.cpp
  [[if (tracker_.open()) {]] [[if (tracker_.committing()) {]]
  [[checkpoint && !tracker_.open());]] [[checkpoint && !tracker_.committing());]])
rule("A failure abandons the open checkpoint" supervision/core/coordinator_recovery.cpp
  [[tracker_.abandon();
  emitter_.on_failed]] [[emitter_.on_failed]])
rule("The next release starts another checkpoint" supervision/core/checkpoint_tracker.cpp
  [[overdue_ = true;]] "")
rule("A recovery waits for the commit under way" supervision/core/coordinator.cpp
  [[if (!ending() && !tracker_.committing()) recover(now);]] [[if (!ending()) recover(now);]])
rule("A damaged checkpoint is passed over" supervision/core/coordinator_recovery.cpp
  [[tracker_.discard_newest();]] "")
rule("Pruning spares what is committed" supervision/core/coordinator.cpp
  [[action::Prune{tracker_.committed(),]] [[action::Prune{{},]])

# Logs. Their reader is modelled, so the second patch is to the model.
rule("A worker arrives only once its mailbox is logged" actors/protocol/worker_protocol.cpp
  [[|| running_.logging) return;]] [[) return;]])
rule("A log is the union of the attempts' files" tests/simulator/storage.cpp
  [[entry.owner.attempt < reader.attempt]] [[entry.owner.attempt.next() == reader.attempt]])
rule("What peers supply is logged too" actors/protocol/worker_protocol.cpp
  [[if (!logged && expects_peers(release))]]
  [[if (!logged && expects_peers(release) && last_log_read_ != round)]])
rule("A worker that cannot log arrives without its log" actors/protocol/worker_protocol.cpp
  [[running_.logging = false;]] [[running_.logging = error.has_value();]])
rule("A missing log brings a warning" supervision/core/coordinator.cpp
  [[if (arrival.log_error)]] [[if (false)]])

# Links.
rule("Peer messages for a later attempt or epoch are held" actors/protocol/attempt_filter.cpp
  [[else if (to > attempt_)
      held_]] [[else if (to > attempt_ && item.index() == 0)
      held_]])
rule("Repeated batches are dropped" actors/protocol/incoming.cpp
  [[if (delivery.sequence < stream.batches.size()) return;]]
  [[if (delivery.sequence < stream.batches.size()) delivery.sequence = stream.batches.size();]])
rule("Batches are asked for again after a broken link" actors/protocol/worker_protocol.cpp
  [[resync(peer);
  advance();]] [[advance();]])
rule("Statuses are repeated after a broken link" actors/protocol/worker_protocol.cpp
  [[for (const auto& [kind, send_status] : last_statuses_) actions_.emplace_back(send_status);]] "")

# Bounds.
rule("Batches wait for credit" actors/protocol/outgoing.cpp
  [[ && stream.in_flight_bytes < credit_bytes_]] "")
rule("Senders drop what is logged everywhere" actors/protocol/worker_protocol.cpp
  [[outgoing_.drop_before(retains_for_others() ? release.replay_from : newest_);]] "")
rule("Logs are trimmed" actors/protocol/worker_protocol.cpp
  [[logging.emplace_back(task::TrimLog{release.replay_from});]] "")
rule("While checkpoints fail, the oldest is dropped" supervision/core/coordinator.cpp
  [[if (!over_budget(1)) return;]] [[return;]])
rule("Over budget, the release waits for the checkpoint" supervision/core/coordinator.cpp
  [[ || over_budget(2)]] "")
rule("Checkpoint files are pruned" supervision/core/coordinator.cpp
  [[tracker_.take_garbage()]] [[false]])

# Keeping a checkpoint of the last superstep.
rule("A failure does not cost the final checkpoint" supervision/core/coordinator_recovery.cpp
  [[repeated_for_final_ = false;]] "")

# Shutting the root down.
rule("Nodes hear of a success only once the output is published" supervision/core/root_shutdown.cpp
  [[has_nodes && std::holds_alternative<Succeeded>(outcome)]] [[false]])
rule("The root exits although a node never closes its link" supervision/core/root_shutdown.cpp
  [[actions_.emplace_back(StartTimer{kTimeForNodesToEnd});]] "")
