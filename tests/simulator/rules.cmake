# The protocol's rules, each with a patch that takes it out: see take_out_rules.cmake.

# Publishing.
rule("A record is published only when it is whole" actors/protocol/log_writer.cpp
  [[std::uint64_t Share::digest() const {]]
  [[std::map<void*, std::string> late;
std::uint64_t Share::digest() const {]]
  [[std::ranges::copy(share.value, record + sizeof head);]]
  [[late[this].assign((const char*)share.value.data(), share.value.size());
  size_word(record) = size;]]
  [[void LogWriter::publish() {]]
  [[void LogWriter::publish() {
  late[this].copy((char*)records_.segment->bytes + records_.used + sizeof(RecordHead), 99);]])
rule("The word after a record is cleared first" actors/protocol/log_writer.cpp
  [[size_word(record + size).store(0, std::memory_order_relaxed);]] "")
rule("A new attempt continues after the last published record" actors/protocol/log_writer.cpp
  [[next_ = std::max(next_, end.next);]] "")
rule("A replay publishes nothing twice" actors/protocol/worker_protocol.cpp
  [[if (is_logged()) return check_replay(share);]] ""
  [[if (!is_logged()) {
    writer_.publish();]] [[{
    writer_.publish();]])
rule("A new epoch begins a new log" actors/protocol/log_writer.cpp
  [[head_->newest_segment = first.value;]] "")
rule("A journal reaches the coordinator before its round is published" actors/protocol/worker_protocol.cpp
  [[stage_ = Stage::kKeeping;]] "")
rule("A restarted worker gets its recorded results back" supervision/core/coordinator_recovery.cpp
  [[.recorded = history_.of(worker),
                .pauses]] [[.pauses]])

# Reading in place.
rule("The rounds that are being read are pinned" actors/protocol/log_segments.cpp
  [[if (slot.last >= pinned.from) return true;]] "")
rule("A superstep's mailbox is pinned" actors/protocol/worker_protocol.cpp
  [[pins_.mailbox.store(in_use, std::memory_order_relaxed);]] "")
rule("The inbox of a sync is pinned" actors/protocol/worker_protocol.cpp
  [[pins_.inbox.store(in_use, std::memory_order_relaxed);]] "")
rule("Nothing is freed while a reader is in another epoch" actors/protocol/log_segments.cpp
  [[if (!pinned.all_in_epoch) return true;]] "")
rule("A replay copies what it has not pinned" actors/protocol/log_reader.cpp
  [[if (pinned) return Payload::view_of(bytes);]] [[return Payload::view_of(bytes);]])
rule("A reader notices that its segment is reused" actors/protocol/log_reader.cpp
  [[if (reused || size]] [[if (size]])
rule("A dropped worker pins nothing" actors/protocol/log_segments.cpp
  [[if (is_dropped_(reader)) continue;]] "")
rule("Slices are skipped once their result is in the log" actors/protocol/worker_protocol.cpp
  [[transient && round_.next() < writer_.next()]] [[false]])

# The log on disk.
rule("A superstep that outgrows the budget drops its log, and warns" actors/protocol/worker_protocol.cpp
  [[send_status(LogFailed{{"superstep "]] [[(void)(LogFailed{{"superstep "]])
rule("A segment stays until it is stored" actors/protocol/log_segments.cpp
  [[if (segment.copy == Segment::Copy::kNone && is_needed_later(*segment.slot)) return false;]] "")
rule("A segment stays while it is being written" actors/protocol/log_segments.cpp
  [[ || segment.copy == Segment::Copy::kBeingWritten]] "")
rule("A replay reads the stored segments" actors/protocol/log_reader.cpp
  [[if (is_new) return Found::kNotYet;]] [[return is_new ? Found::kNotYet : Found::kGone;]])
rule("Only the segments of this host's log are read" actors/protocol/log_reader.cpp
  [[name.origin.value == head().origin && ]] "")
rule("A lost record costs a rollback" actors/protocol/barrier.cpp
  [[if (found == LogReader::Found::kGone) lose(sender);]] "")
rule("A failed write brings a warning" supervision/core/coordinator.cpp
  [[emitter_.warn_once("log",]] [[if (false) emitter_.warn_once("log",]])

# Jobs that are not deterministic, or that call collectives wrongly.
rule("A replay is compared with the log" actors/protocol/worker_protocol.cpp
  [[} else if (logged != share.digest()) {]] [[} else if (false) {]])
rule("Workers compare their views" actors/protocol/barrier.cpp
  [[if (record.head().view != view_) {]] [[if (false) {]])
rule("The balances of rounds among peers must cancel out" actors/protocol/barrier.cpp
  [[if (all_balances != 0 && ]] [[if (false && ]])
rule("The coordinator compares the views at a pause" supervision/core/coordinator_pauses.cpp
  [[arrival.view != pause->view || ]] "")
rule("Workers compare their calls" actors/protocol/barrier.cpp
  [[} else if (record.head().call != wanted_.call) {]] [[} else if (false) {]])
rule("Peers must name each other" actors/protocol/barrier.cpp
  [[} else if (sender != self_ && names(]] [[} else if (false && names(]])
rule("A long wait asks a peer on another host" actors/protocol/worker_protocol.cpp
  [[if (stage_ == Stage::kGathering) barrier_.ask_again();]] "")
rule("A mismatch after a recovery costs a rollback first" supervision/core/coordinator_recovery.cpp
  [[} else if (restarted_in_epoch_ || dropped_in_epoch_) {]] [[} else if (false) {]])

# Other hosts.
rule("A new attempt asks for the records of other hosts" actors/protocol/incoming.cpp
  [[(pushed && !known.asking)]] [[pushed]])
rule("Peers ask a restarted worker" actors/protocol/worker_protocol.cpp
  [[  incoming_.discard(peer);
  incoming_.resync(peer);]] [[  incoming_.discard(peer);]])
rule("The pieces of earlier attempts are discarded" actors/protocol/worker_protocol.cpp
  [[incoming_.discard(peer);]] "")
rule("Messages of earlier attempts are ignored" actors/protocol/worker_protocol.cpp
  [[if (message.from.attempt != attempts_[peer.value]) return;]] "")
rule("A sender says when a record is gone" actors/protocol/outgoing.cpp
  [[send_({epoch_, self_, message.from, message.round, Gone{}});]] "")
rule("An answer to an earlier request does not end the asking" actors/protocol/incoming.cpp
  [[if (pending.token == known.token) known.asking = false;]] [[known.asking = false;]])
rule("A requested record is sent when it is published" actors/protocol/worker_protocol.cpp
  [[request.subscribes ? Round(kNoRound) : message.round.next()]]
  [[request.subscribes ? Round(kNoRound) : Round()]])
rule("A worker asks for a head that has been overwritten" actors/protocol/forwarded_heads.cpp
  [[posted.state = State::kOverwritten;]] "")
rule("A worker does not wait for a dropped forwarder" actors/protocol/barrier.cpp
  [[ && !is_dropped(forwarder)]] "")
rule("Workers that are spread over the survivors are neighbours no more" supervision/core/node_pool.cpp
  [[assignments_[at].hosting = hosting;]]
  [[if (assignments_[at].hosting.neighbours.size() == 0) assignments_[at].hosting = hosting;]])

# Pauses.
rule("A request for a pause goes into the record" actors/protocol/worker_protocol.cpp
  [[ && wants_pause();]] [[ && false;]])
rule("Workers pause at the interval" actors/protocol/worker_protocol.cpp
  [[(plan_.every != 0 && header_.superstep % plan_.every == 0)]] [[false]])
rule("Workers that paused alone are released" supervision/core/coordinator_pauses.cpp
  [[released_ = std::max(released_, worker.arrival->next.round);]] "")
rule("A failure cancels the arrival" supervision/core/coordinator_recovery.cpp
  [[lost.arrival.reset();]] ""
  [[workers_[worker.value] = {Status::kLive};]]
  [[workers_[worker.value] = {.status = Status::kLive, .arrival = workers_[worker.value].arrival};]])
rule("A snapshot is published once" supervision/core/coordinator_pauses.cpp
  [[if (superstep < next_snapshot_) return;
  next_snapshot_ = superstep + 1;]] "")

# Checkpoints.
rule("One checkpoint is open at a time" supervision/core/coordinator_pauses.cpp
  [[if (tracker_.open() && waits_for]] [[if (tracker_.committing() && waits_for]]
  [[due && !tracker_.open(), now);]] [[due && !tracker_.committing(), now);]])
rule("A failure abandons the open checkpoint" supervision/core/coordinator_recovery.cpp
  [[tracker_.abandon();
  emitter_.on_failed]] [[emitter_.on_failed]])
rule("The next release starts another checkpoint" supervision/core/checkpoint_tracker.cpp
  [[overdue_ = true;]] "")
rule("A recovery waits for the commit under way" supervision/core/coordinator.cpp
  [[if (!ending() && !tracker_.committing()) recover(now);]] [[if (!ending()) recover(now);]])
rule("A damaged checkpoint is passed over" supervision/core/coordinator_recovery.cpp
  [[tracker_.discard_newest();]] "")
rule("Pruning spares what is committed" supervision/core/coordinator_pauses.cpp
  [[action::Prune{tracker_.committed(),]] [[action::Prune{{},]])
rule("A failure does not cost the final checkpoint" supervision/core/coordinator_recovery.cpp
  [[repeated_for_final_ = false;]] "")

# Moves between hosts.
rule("A move that is due asks for a pause" supervision/core/coordinator_pauses.cpp
  [[ || move_is_due() || recorded]] [[ || recorded]])
rule("A move holds the workers at its checkpoint" actors/protocol/worker_protocol.cpp
  [[if (stage_ == Stage::kHeld && !hold_due())]] [[if (stage_ == Stage::kHeld)]])
rule("A move holds the workers until the processes have left" supervision/core/coordinator.cpp
  [[.hold = holds_workers(),]] [[.hold = move_.stage == MoveStage::kHolding,]])
rule("A move is given up if its checkpoint fails" supervision/core/coordinator_moves.cpp
  [[if (late || !tracker_.open()) give_up_move(now);]] [[if (late) give_up_move(now);]])
rule("A move is given up if its commit is late" supervision/core/coordinator_moves.cpp
  [[now >= move_.deadline;]] [[false;]])
rule("A move is given up if a worker fails" supervision/core/coordinator_recovery.cpp
  [[if (move_.stage == MoveStage::kHolding) give_up_move(now);]] "")
rule("A move that is given up releases the workers" supervision/core/coordinator_moves.cpp
  [[control_changed_ = true;]] "")
rule("A move begins a new epoch" supervision/core/coordinator_moves.cpp
  [[reached_.epoch = reached_.epoch.next();]] "")
rule("A move waits until the old processes have ended" supervision/core/supervisor_moves.cpp
  [[std::ranges::none_of(processes_, is_ending)]] [[true]])
rule("A move spawns nothing while processes leave" supervision/core/supervisor.cpp
  [[ && !leaving]] "")
rule("A move is no recovery" supervision/core/coordinator_recovery.cpp
  [[moving ? emitter_.on_continued]] [[false ? emitter_.on_continued]])
rule("A move makes the workers of a host neighbours" supervision/core/node_pool.cpp
  [[assignment.hosting = {};]] "")
rule("A move alone parts workers that are all neighbours" supervision/core/node_pool.cpp
  [[hosting.neighbours.size() == options_.workers]] [[hosting.neighbours.size() == 0]])
rule("A move waits for a replacement after a loss" supervision/core/move_policy.cpp
  [[earliest_move_ = std::max(earliest_move_, now + timeout_);]] "")
rule("A move waits for the nodes that have joined just after the first" supervision/core/move_policy.cpp
  [[if (std::exchange(waited_, true)) return false;]] [[return false;]])
rule("A move alone makes all workers neighbours" supervision/core/node_pool.cpp
  [[ && other.hosting.neighbours == assignments_[first].hosting.neighbours]] "")
rule("A move lowers the highest load" supervision/core/node_pool.cpp
  [[if (highest_load(layout) > kWorthwhileLoad * highest_load(present)) return std::nullopt;]] "")
rule("A move follows the cores" supervision/core/node_pool.cpp
  [[if (options_.devices.empty()) return node.cores;]] "")
rule("A move gives a leaving node nothing" supervision/core/node_pool.cpp
  [[if (!node.notice) staying]] [[if (!node.notice || all[id].processes == 0) staying]])
rule("A move waits until a node has been there for a while" supervision/core/node_pool.cpp
  [[nodes_.at(host.node).joined_at > joined_by]] [[false]])
rule("A move waits longer after a node has left early" supervision/core/move_policy.cpp
  [[early_losses_.push_back(now);]] "")
rule("A move waits for a multiple of what the last one cost" supervision/core/move_policy.cpp
  [[kGapPerCost * end.cost]] [[Seconds(0)]])
rule("A move waits longer after each that was given up" supervision/core/move_policy.cpp
  [[std::exp2(given_up_)]] [[1.0]])
rule("A move is tried again" supervision/core/supervisor_moves.cpp
  [[now);
  review_balance_at(move_policy_.earliest_move(), now);]] [[now);]])
rule("A move needs checkpoints and the option" supervision/core/supervisor_moves.cpp
  [[if (!options_.rebalances()) return;]] "")

# Links.
rule("Peer messages for a later attempt or epoch are held" actors/protocol/attempt_filter.cpp
  [[else if (to > attempt_)
      held_]] [[else if (to > attempt_ && item.index() == 0)
      held_]])
rule("Records are asked for again after a broken link" tests/simulator/world.cpp
  [[protocol.on_peer_link(peer);]] "{}")
rule("Statuses are repeated after a broken link" tests/simulator/worker_shell.cpp
  [[shell.repeater.remember(status);]] "")
rule("Commands are repeated after a broken link" supervision/core/coordinator.cpp
  [[    actions_->emplace_back(*start);
  }
  send_control(worker);]]
  [[    actions_->emplace_back(*start);
  }]])

# Bounds.
rule("A record travels a window at a time" actors/protocol/outgoing.cpp
  [[ && piece - request.first < request.count]] "")
rule("Segments go to disk beyond the log's memory" actors/protocol/worker_protocol.cpp
  [[stage_ = grown ?]] [[stage_ = false ?]])
rule("Segments before a checkpoint are freed" actors/protocol/worker_protocol.cpp
  [[actions_.emplace_back(TrimLog{control.replay_from});]] "")
rule("Without a log, segments are freed at each barrier" actors/protocol/worker_protocol.cpp
  [[if (!options_.log && wanted_.with_everyone) writer_.segments().keep_from(round_);]] "")
rule("While checkpoints fail, the oldest is dropped" supervision/core/coordinator_pauses.cpp
  [[if (!over_budget(1)) return;]] [[return;]])
rule("Over budget, the release waits for the checkpoint" supervision/core/coordinator_pauses.cpp
  [[ || over_budget(2)]] "")
rule("Checkpoint files are pruned" supervision/core/coordinator_pauses.cpp
  [[tracker_.take_garbage()]] [[false]])
rule("Recorded results past their budget bring a checkpoint" supervision/core/coordinator_pauses.cpp
  [[history_.memory_bytes() / factor > options_.history_budget_bytes]] [[false]])

# Shutting the root down.
rule("Nodes hear of a success only once the output is published" supervision/core/root_shutdown.cpp
  [[has_nodes && std::holds_alternative<Succeeded>(outcome)]] [[false]])
rule("The root exits although a node never closes its link" supervision/core/root_shutdown.cpp
  [[actions_.emplace_back(StartTimer{kTimeForNodesToEnd});]] "")

# The lease.
set(lease supervision/core/lease_rules.cpp)
rule("Lease: a node waits for a whole term" ${lease}
  [[return deference + lease.term;]] [[return deference;]])
rule("Lease: a renewal starts the wait again" ${lease}
  [[ || seen_->version != lease.version]] "")
rule("Lease: a failed look starts the wait again" ${lease}
  [[void RenewalWatch::on_storage_error() { seen_.reset(); }]]
  [[void RenewalWatch::on_storage_error() {}]])
rule("Lease: a closed port shortens the wait" ${lease}
  [[if (refused_by_ == lease.holder)]] [[if (false)]])
rule("Lease: a vacant one is taken at once" ${lease}
  [[if (lease.state == LeaseState::kVacant) return deference;]] "")
rule("Lease: other hosts leave it to the root's nodes and to the user" ${lease}
  [[standing_.lost_root ? Seconds(0) : standing_.deference;]] [[Seconds(0);]])
rule("Lease: only a run that fails over is taken" ${lease}
  [[if (!lease->fails_over) return Step::kWait;]] "")
rule("Lease: a run that has ended is not taken" ${lease}
  [[if (lease && lease->has_ended())]] [[if (false)]])
rule("Lease: a new host does not leave for the end of an earlier run" ${lease}
  [[standing_.has_taken_part || has_seen_it_run]] [[true || has_seen_it_run]])
rule("Lease: an earlier end that a withdrawn lease uncovers does not count" ${lease}
  [[lease->generation >= *running_at_]] [[true]])
rule("Lease: a stop is not taken for a failure" ${lease}
  [[view.stop == StopRequest::kNone ? Step::kTakeOver : Step::kRecordStop]] [[Step::kTakeOver]])
rule("Lease: a lost reply is no defeat" ${lease}
  [[if (lease->holder == holder_) return Step::kLead;]] "")
rule("Lease: only the newest generation counts" ${lease}
  [[view.newest && view.newest->holder == own.holder]] [[view.newest.has_value()]])
rule("Lease: a generation needs its predecessor" ${lease}
  [[ && (own.generation == 0 || view.has_predecessor)]] "")
rule("Lease: nodes report that they are cut off" ${lease}
  [[cut_off ? Step::kReportCutOff : Step::kWait]] [[Step::kWait]])
rule("Lease: a root on the smaller side yields" ${lease}
  [[view.cut_off_nodes > hosts]] [[false]])
rule("Lease: a root on the larger side stays" ${lease}
  [[view.cut_off_nodes > hosts]] [[view.cut_off_nodes > 0]])
rule("Lease: a new root removes the drafts of earlier ones" tests/simulator/failover_hosts.cpp
  [[return draft < host.lease.generation;]] [[return false;]])
rule("Lease: a root looks before it publishes" tests/simulator/failover_hosts.cpp
  [[    if_held(host, [this, &host, rename] {]] [[    later(host, 0, [this, &host, rename] {]])
