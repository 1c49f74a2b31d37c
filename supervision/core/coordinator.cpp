#include "supervision/core/coordinator.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"

namespace understudy::engine {
namespace {

// With this many snapshots on their way to the disk, the barrier waits.
constexpr std::size_t kMaxPublishing = 4;

}  // namespace

Coordinator::Coordinator(CoordinatorPlan plan, RootActions& actions)
    : options_(plan.options.recovery),
      settled_places_(std::move(plan.settled_places)),
      actions_(&actions),
      emitter_(plan.options.workers, actions),
      tracker_(options_, std::move(plan.checkpoints)),
      epoch_(plan.epoch),
      attempt_table_(std::make_shared<const AttemptTable>(plan.options.workers)),
      workers_(plan.options.workers) {
  for (WorkerId worker : workers_in(Status::kDue)) {
    if (tracker_.newest() != nullptr && tracker_.newest()->files[worker.value].empty()) {
      drop(worker, "it had been dropped before the run was resumed");
    }
  }
  begin_epoch();
}

void Coordinator::on_status(const WorkerStatus& status) {
  const WorkerId worker = status.from.worker;
  if (ending() || !is_live(worker) || status.from.attempt != attempt_of(worker)) return;
  workers_[worker.value].start.reset();
  std::visit(Overloaded{
                 [&](const Arrival& arrival) { on_arrival(worker, arrival); },
                 [&](const CheckpointWritten& written) { tracker_.on_written(worker, written); },
                 [&](const RollbackNeeded& need) { on_rollback_needed(worker, need); },
             },
             status.body);
}

void Coordinator::on_arrival(WorkerId worker, const Arrival& arrival) {
  std::optional<Arrival>& slot = workers_[worker.value].arrival;
  if (arrival.round != header().round || slot) return;
  slot = arrival;
  --awaited_;
  history_.record(worker, arrival);
  emitter_.on_arrived(worker, header(), arrival.summary);
  if (arrival.log_error) {
    emitter_.warn_once("log", "worker " + std::to_string(worker.value) +
                                  " goes on without its log, so a failure may now cost a "
                                  "rollback: " +
                                  arrival.log_error->message);
  }
}

void Coordinator::on_committed(const std::optional<Error>& error, Seconds now) {
  if (error) {
    fail_checkpoint(error->message, now);
    return;
  }
  const RoundHeader committed = tracker_.open()->checkpoint.header;
  emitter_.emit(event::CheckpointCommitted{committed.superstep, tracker_.open()->bytes});
  tracker_.commit(now);
  base_ = committed.round;
  history_.drop_before(base_);
}

void Coordinator::on_published(const std::optional<Error>& error) {
  publishing_.pop_front();
  if (error) fail({FailureKind::kFatal, error->message});
}

void Coordinator::on_link(WorkerId worker) {
  if (ending() || !is_live(worker)) return;
  if (const std::optional<WorkerCommand>& start = workers_[worker.value].start) {
    actions_->emplace_back(*start);
  }
  send_release(worker);
}

void Coordinator::stop() {
  if (options_.mode == RecoveryMode::kOff || header().phase == Phase::kLoad) abort();
  if (state_ == State::kRunning) state_ = State::kStopRequested;
}

void Coordinator::fail(Failed failed) { end(std::move(failed)); }

void Coordinator::advance(Seconds now) {
  if (!ending()) emitter_.settle(now);
  if (!ending()) close_checkpoint(now);
  // Which checkpoint a new attempt starts from is not known while a manifest is being written.
  if (!ending() && !tracker_.committing()) recover(now);
  if (!ending() && awaited_ == 0 && !rollback_) pass_barrier(now);
  // The last snapshots of a run that failed may show why.
  const bool awaits_snapshots = std::holds_alternative<Failed>(outcome_) && !publishing_.empty();
  if (state_ != State::kEnding || tracker_.committing() || awaits_snapshots) return;
  state_ = State::kEnded;
  if (auto* stopped = std::get_if<Stopped>(&outcome_); stopped != nullptr && tracker_.newest()) {
    stopped->checkpoint = tracker_.newest()->header.superstep;
  }
  actions_->emplace_back(outcome_);
}

void Coordinator::close_checkpoint(Seconds now) {
  const auto& open = tracker_.open();
  // A resumed run does not write the snapshots from before its checkpoint again.
  if (open && !publishing_.empty() && publishing_.front() < open->checkpoint.header.superstep)
    return;
  if (open && open->awaited.empty() && !open->committing) {
    if (!open->error) {
      actions_->emplace_back(action::Commit{tracker_.begin_commit()});
    } else {
      fail_checkpoint(std::string(open->error->message), now);
    }
  }
  if (state_ == State::kStopReleased && !open) end(Stopped{});
}

void Coordinator::fail_checkpoint(const std::string& error, Seconds now) {
  emitter_.warn_once("checkpoint",
                     "the checkpoint of superstep " +
                         std::to_string(tracker_.open()->checkpoint.header.superstep) +
                         " could not be stored, so the run continues without it: " + error);
  tracker_.fail(now);
  if (!over_budget(1)) return;
  history_.drop_before(header().round);
  emitter_.warn_once("budget",
                     "the logs were dropped to stay within their budget, so a failure may now "
                     "cost a rollback");
}

void Coordinator::pass_barrier(Seconds now) {
  if (header().phase == Phase::kFinish) {
    if (publishing_.empty()) succeed();
    return;
  }
  if (publishing_.size() >= kMaxPublishing) return;
  std::optional<RoundHeader> next = next_header();
  if (!next) return;
  if (next->phase == Phase::kFinish && options_.keep_final && !settle_final_checkpoint()) return;
  const bool checkpoint = checkpoint_due(*next, now);
  if (tracker_.open()) {
    const bool promised =
        checkpoint && (stopping() || is_final(*next) || tracker_.due(next->superstep, 0, now));
    // An injected fault in the finish phase cannot know how many supersteps there will be.
    const bool settled = std::ranges::any_of(settled_places_, [&](Place place) {
      return place.phase == next->phase &&
             (place.phase == Phase::kFinish || place.superstep == next->superstep);
    });
    if (promised || over_budget(2) || settled) return;
  }
  release(std::move(*next), checkpoint && !tracker_.open());
}

std::optional<RoundHeader> Coordinator::next_header() {
  auto contributions = std::make_shared<std::vector<std::string>>();
  std::size_t halted = 0;
  std::size_t relaying = 0;
  bool messages_in_flight = false;
  for (const Worker& worker : workers_) {
    if (!worker.arrival) continue;
    contributions->push_back(worker.arrival->summary.contribution);
    halted += worker.arrival->summary.halt ? 1 : 0;
    relaying += worker.arrival->summary.relay ? 1 : 0;
    if (worker.arrival->summary.quiet) continue;
    for (const auto& [receiver, count] : worker.arrival->sent) {
      messages_in_flight = messages_in_flight || attempt_of(receiver) != kDropped;
    }
  }
  const bool all_halted = halted == contributions->size();
  RoundHeader next{header().round.next(), Phase::kLoad, 0, std::move(contributions)};
  if (relaying == next.contributions->size()) {
    next.phase = Phase::kCompute;
    next.superstep = header().superstep;
  } else if (relaying > 0) {
    fail(
        {FailureKind::kFatal, "in superstep " + std::to_string(header().superstep) +
                                  " some workers added to an array aggregate, and others did not"});
    return std::nullopt;
  } else if (header().phase == Phase::kCompute) {
    next.phase = all_halted && !messages_in_flight ? Phase::kFinish : Phase::kCompute;
    next.superstep = header().superstep + 1;
  } else if (all_halted) {
    next.phase = Phase::kCompute;
  } else if (halted > 0) {
    fail({FailureKind::kFatal, "the job's workers did not call Loading::exchange equally often"});
    return std::nullopt;
  }
  return next;
}

bool Coordinator::checkpoint_due(const RoundHeader& next, Seconds now) const {
  if (next.phase != Phase::kCompute || options_.mode == RecoveryMode::kOff) return false;
  if (is_relay(next)) return false;
  return stopping() || over_budget(1) || is_final(next) ||
         tracker_.due(next.superstep, checkpoint_bytes(), now);
}

std::uint64_t Coordinator::checkpoint_bytes() const {
  std::uint64_t bytes = 0;
  for (const Worker& worker : workers_) {
    if (!worker.arrival) continue;
    bytes += worker.arrival->summary.changing_bytes;
    if (tracker_.newest() == nullptr) bytes += worker.arrival->summary.constant_bytes;
  }
  return bytes;
}

bool Coordinator::is_final(const RoundHeader& next) const {
  return options_.keep_final && next.superstep == options_.expected_last_superstep;
}

// A job that halts sends nothing, so a longer run must resume from the start of the last superstep.
// If that superstep was not known beforehand, the supersteps since the last checkpoint run again.
bool Coordinator::settle_final_checkpoint() {
  if (tracker_.open()) return false;
  const std::uint64_t last = header().superstep;
  const Checkpoint* newest = tracker_.newest();
  if (newest != nullptr && newest->header.superstep == last) return true;
  if (stopping() || std::exchange(repeated_for_final_, true)) {
    emitter_.warn_once("final", "there is no checkpoint of the last superstep to keep");
    return true;
  }
  emitter_.emit(event::Note{"running again from superstep " +
                            std::to_string(newest != nullptr ? newest->header.superstep : 0) +
                            ", to keep a checkpoint of superstep " + std::to_string(last)});
  options_.expected_last_superstep = last;
  epoch_ = epoch_.next();
  begin_epoch();
  return false;
}

// Half of a superstep is in no declared state, so a relay round has no checkpoint.
bool Coordinator::is_relay(const RoundHeader& next) const {
  return header().phase == Phase::kCompute && next.superstep == header().superstep;
}

bool Coordinator::over_budget(std::uint64_t factor) const {
  return history_.logged_bytes() / factor > options_.log_budget_bytes ||
         history_.memory_bytes() / factor > options_.history_budget_bytes;
}

void Coordinator::publish_snapshot() {
  if (header().phase != Phase::kCompute || header().superstep < supersteps_passed_) return;
  supersteps_passed_ = header().superstep + 1;
  Snapshot snapshot{header().superstep};
  for (const Worker& worker : workers_) {
    if (!worker.arrival || worker.arrival->summary.output.parts.empty()) continue;
    snapshot.workers.push_back(worker.arrival->summary.output);
  }
  if (snapshot.workers.empty()) return;
  publishing_.push_back(snapshot.superstep);
  actions_->emplace_back(action::Publish{std::move(snapshot)});
}

void Coordinator::release(RoundHeader next, bool checkpoint) {
  publish_snapshot();
  const std::uint64_t state_bytes = checkpoint ? checkpoint_bytes() : 0;
  std::vector<BatchCounts> expected(workers_.size());
  for (WorkerId sender : workers_in(Status::kLive)) {
    const Arrival arrival = *std::exchange(workers_[sender.value].arrival, std::nullopt);
    for (const auto& [receiver, count] : arrival.sent) expected[receiver.value][sender] = count;
    ++awaited_;
  }
  const bool loading = header().phase == Phase::kLoad;
  const bool relay = is_relay(next);
  history_.push(std::move(next), std::move(expected));
  if (loading && header().phase == Phase::kCompute) base_ = header().round;
  if (loading || options_.mode != RecoveryMode::kConfined) history_.drop_before(header().round);

  // With every worker in the barrier, none is still reading a checkpoint.
  if (!tracker_.open() && tracker_.take_garbage()) {
    actions_->emplace_back(action::Prune{tracker_.committed(), epoch_, header().round});
  }
  if (checkpoint) tracker_.begin(header(), *attempt_table_, state_bytes);
  if (checkpoint && stopping()) state_ = State::kStopReleased;
  for (WorkerId worker : workers_in(Status::kLive)) send_release(worker);
  if (state_ != State::kStopReleased && !relay) emitter_.on_released(header());
}

Release Coordinator::release_for(WorkerId worker, const ReleaseHistory::Entry& entry) const {
  const Checkpoint* newest = tracker_.newest();
  const auto recorded = entry.recorded.find(worker);
  return {
      .header = entry.header,
      .expected = entry.expected[worker.value],
      .checkpoint =
          tracker_.open() && tracker_.open()->checkpoint.header.round == entry.header.round,
      .stop = state_ == State::kStopReleased,
      .committed = newest != nullptr ? std::optional(newest->header.round) : std::nullopt,
      .replay_from = history_.first().round,
      .digest = entry.digests[worker.value],
      .recorded = recorded != entry.recorded.end() ? recorded->second : std::vector<std::string>(),
      .repeats = entry.header.superstep < supersteps_passed_};
}

void Coordinator::send_release(WorkerId worker) {
  send(worker, release_for(worker, history_.entries().back()));
}

void Coordinator::send(WorkerId worker, decltype(WorkerCommand::body) body) {
  actions_->emplace_back(
      WorkerCommand{{worker, attempt_of(worker)}, attempt_table_, std::move(body)});
}

void Coordinator::succeed() {
  Succeeded succeeded{.dropped = workers_in(Status::kLeftOut)};
  for (const Worker& worker : workers_) {
    if (worker.arrival) succeeded.outputs.push_back(worker.arrival->summary.output);
  }
  emitter_.on_succeeded();
  end(std::move(succeeded));
}

void Coordinator::end(Outcome outcome) {
  if (ending()) return;
  outcome_ = std::move(outcome);
  state_ = State::kEnding;
}

std::vector<WorkerId> Coordinator::workers_in(Status status) const {
  std::vector<WorkerId> found;
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    if (workers_[worker.value].status == status) found.push_back(worker);
  }
  return found;
}

}  // namespace understudy::engine
