#include "supervision/coordinator.hpp"

#include <algorithm>
#include <utility>

#include "messages/overloaded.hpp"

namespace understudy::engine {
namespace {

// With this many snapshots on their way to the disk, the barrier waits.
constexpr std::size_t kMaxPublishing = 4;

}  // namespace

Coordinator::Coordinator(CoordinatorPlan plan, RootActions& actions)
    : options_(plan.options.recovery),
      settled_places_(std::move(plan.settled_places)),
      actions_(&actions),
      chronicle_(plan.options.workers, actions),
      ledger_(options_, std::move(plan.checkpoints)),
      epoch_(plan.epoch),
      roster_(std::make_shared<const Roster>(plan.options.workers)),
      workers_(plan.options.workers) {
  for (WorkerId worker : workers_in(Status::kDue)) {
    if (ledger_.newest() != nullptr && ledger_.newest()->files[worker.value].empty()) {
      drop(worker, "it had been dropped before the run was resumed");
    }
  }
  begin_epoch();
}

void Coordinator::on_report(const Report& report) {
  const WorkerId worker = report.from.worker;
  if (ending() || !is_live(worker) || report.from.attempt != attempt_of(worker)) return;
  workers_[worker.value].start.reset();
  std::visit(Overloaded{
                 [&](const Arrival& arrival) { on_arrival(worker, arrival); },
                 [&](const CheckpointWritten& written) { ledger_.on_written(worker, written); },
                 [&](const RollbackNeeded& need) { on_rollback_needed(worker, need); },
             },
             report.body);
}

void Coordinator::on_arrival(WorkerId worker, const Arrival& arrival) {
  std::optional<Arrival>& slot = workers_[worker.value].arrival;
  if (arrival.round != cue().round || slot) return;
  slot = arrival;
  --awaited_;
  history_.record(worker, arrival);
  chronicle_.on_arrived(worker, cue(), arrival.summary);
  if (!arrival.log_error.empty()) {
    chronicle_.warn_once("log", "worker " + std::to_string(worker.value) +
                                    " goes on without its log, so a failure may now cost a "
                                    "rollback: " +
                                    arrival.log_error);
  }
}

void Coordinator::on_committed(const std::string& error, Seconds now) {
  if (!error.empty()) {
    fail_checkpoint(error, now);
    return;
  }
  const Cue committed = ledger_.open()->checkpoint.cue;
  chronicle_.tell(event::CheckpointCommitted{committed.superstep, ledger_.open()->bytes});
  ledger_.commit(now);
  base_ = committed.round;
  history_.drop_before(base_);
}

void Coordinator::on_published(const std::string& error) {
  publishing_.pop_front();
  if (!error.empty()) fail({FailureKind::kFatal, error});
}

void Coordinator::on_link(WorkerId worker) {
  if (ending() || !is_live(worker)) return;
  if (const std::optional<Order>& start = workers_[worker.value].start) {
    actions_->emplace_back(*start);
  }
  send_release(worker);
}

void Coordinator::stop() {
  const bool can_checkpoint = options_.mode != RecoveryMode::kOff && cue().phase != Phase::kLoad;
  if (std::exchange(stop_wanted_, true) || !can_checkpoint) end(Stopped{});
}

void Coordinator::fail(Failed failed) { end(std::move(failed)); }

void Coordinator::advance(Seconds now) {
  if (!ending()) chronicle_.settle(now);
  if (!ending()) close_checkpoint(now);
  // Which checkpoint a new attempt starts from is not known while a manifest is being written.
  if (!ending() && !ledger_.committing()) recover(now);
  if (!ending() && awaited_ == 0 && !rollback_) pass_barrier(now);
  // The last snapshots of a run that failed may show why.
  if (ending() && std::holds_alternative<Failed>(*outcome_) && !publishing_.empty()) return;
  if (!ending() || ledger_.committing() || std::exchange(ended_, true)) return;
  if (auto* stopped = std::get_if<Stopped>(&*outcome_); stopped != nullptr && ledger_.newest()) {
    stopped->checkpoint = ledger_.newest()->cue.superstep;
  }
  actions_->emplace_back(*outcome_);
}

void Coordinator::close_checkpoint(Seconds now) {
  const auto& open = ledger_.open();
  // A resumed run does not write the snapshots from before its checkpoint again.
  if (open && !publishing_.empty() && publishing_.front() < open->checkpoint.cue.superstep) return;
  if (open && open->awaited.empty() && !open->committing) {
    if (open->error.empty()) {
      actions_->emplace_back(action::Commit{ledger_.begin_commit()});
    } else {
      fail_checkpoint(std::string(open->error), now);
    }
  }
  if (stop_released_ && !open) end(Stopped{});
}

void Coordinator::fail_checkpoint(const std::string& error, Seconds now) {
  chronicle_.warn_once("checkpoint",
                       "the checkpoint of superstep " +
                           std::to_string(ledger_.open()->checkpoint.cue.superstep) +
                           " could not be stored, so the run goes on without it: " + error);
  ledger_.fail(now);
  if (!over_budget(1)) return;
  history_.drop_before(cue().round);
  chronicle_.warn_once("budget",
                       "the logs were dropped to stay within their budget, so a failure may now "
                       "cost a rollback");
}

void Coordinator::pass_barrier(Seconds now) {
  if (cue().phase == Phase::kFinish) {
    if (publishing_.empty()) succeed();
    return;
  }
  if (publishing_.size() >= kMaxPublishing) return;
  std::optional<Cue> next = next_cue();
  if (!next) return;
  if (next->phase == Phase::kFinish && options_.keep_final && !settle_final_checkpoint()) return;
  const bool checkpoint = checkpoint_due(*next, now);
  if (ledger_.open()) {
    const bool promised =
        checkpoint && (stop_wanted_ || is_final(*next) || ledger_.due(next->superstep, 0, now));
    // A drill in the finish phase cannot know how many supersteps there will be.
    const bool settled = std::ranges::any_of(settled_places_, [&](Place place) {
      return place.phase == next->phase &&
             (place.phase == Phase::kFinish || place.superstep == next->superstep);
    });
    if (promised || over_budget(2) || settled) return;
  }
  release(std::move(*next), checkpoint && !ledger_.open());
}

std::optional<Cue> Coordinator::next_cue() {
  auto contributions = std::make_shared<std::vector<std::string>>();
  std::size_t halted = 0;
  std::size_t relaying = 0;
  bool under_way = false;
  for (const Worker& worker : workers_) {
    if (!worker.arrival) continue;
    contributions->push_back(worker.arrival->summary.contribution);
    halted += worker.arrival->summary.halt ? 1 : 0;
    relaying += worker.arrival->summary.relay ? 1 : 0;
    if (worker.arrival->summary.quiet) continue;
    for (const auto& [receiver, count] : worker.arrival->sent) {
      under_way = under_way || attempt_of(receiver) != kDropped;
    }
  }
  const bool all_halted = halted == contributions->size();
  Cue next{cue().round.next(), Phase::kLoad, 0, std::move(contributions)};
  if (relaying == next.contributions->size()) {
    next.phase = Phase::kCompute;
    next.superstep = cue().superstep;
  } else if (relaying > 0) {
    fail(
        {FailureKind::kFatal, "in superstep " + std::to_string(cue().superstep) +
                                  " some workers added to an array aggregate, and others did not"});
    return std::nullopt;
  } else if (cue().phase == Phase::kCompute) {
    next.phase = all_halted && !under_way ? Phase::kFinish : Phase::kCompute;
    next.superstep = cue().superstep + 1;
  } else if (all_halted) {
    next.phase = Phase::kCompute;
  } else if (halted > 0) {
    fail({FailureKind::kFatal, "the job's workers did not call Loading::exchange equally often"});
    return std::nullopt;
  }
  return next;
}

bool Coordinator::checkpoint_due(const Cue& next, Seconds now) const {
  if (next.phase != Phase::kCompute || options_.mode == RecoveryMode::kOff) return false;
  if (is_relay(next)) return false;
  return stop_wanted_ || over_budget(1) || is_final(next) ||
         ledger_.due(next.superstep, checkpoint_bytes(), now);
}

std::uint64_t Coordinator::checkpoint_bytes() const {
  std::uint64_t bytes = 0;
  for (const Worker& worker : workers_) {
    if (!worker.arrival) continue;
    bytes += worker.arrival->summary.changing_bytes;
    if (ledger_.newest() == nullptr) bytes += worker.arrival->summary.constant_bytes;
  }
  return bytes;
}

bool Coordinator::is_final(const Cue& next) const {
  return options_.keep_final && next.superstep == options_.expected_last_superstep;
}

// A job that halts sends nothing, so a longer run must go on from the start of the last superstep.
// If that superstep was not known beforehand, the supersteps since the last checkpoint run again.
bool Coordinator::settle_final_checkpoint() {
  if (ledger_.open()) return false;
  const std::uint64_t last = cue().superstep;
  const Checkpoint* newest = ledger_.newest();
  if (newest != nullptr && newest->cue.superstep == last) return true;
  if (stop_wanted_ || std::exchange(repeated_for_final_, true)) {
    chronicle_.warn_once("final", "there is no checkpoint of the last superstep to keep");
    return true;
  }
  chronicle_.tell(event::Note{"running again from superstep " +
                              std::to_string(newest != nullptr ? newest->cue.superstep : 0) +
                              ", to keep a checkpoint of superstep " + std::to_string(last)});
  options_.expected_last_superstep = last;
  epoch_ = epoch_.next();
  begin_epoch();
  return false;
}

// Half of a superstep is in no declared state, so a relay round has no checkpoint.
bool Coordinator::is_relay(const Cue& next) const {
  return cue().phase == Phase::kCompute && next.superstep == cue().superstep;
}

bool Coordinator::over_budget(std::uint64_t factor) const {
  return history_.logged_bytes() / factor > options_.log_budget_bytes ||
         history_.memory_bytes() / factor > options_.history_budget_bytes;
}

void Coordinator::publish_snapshot() {
  if (cue().phase != Phase::kCompute || cue().superstep < supersteps_passed_) return;
  supersteps_passed_ = cue().superstep + 1;
  Snapshot snapshot{cue().superstep};
  for (const Worker& worker : workers_) {
    if (!worker.arrival || worker.arrival->summary.output.parts.empty()) continue;
    snapshot.workers.push_back(worker.arrival->summary.output);
  }
  if (snapshot.workers.empty()) return;
  publishing_.push_back(snapshot.superstep);
  actions_->emplace_back(action::Publish{std::move(snapshot)});
}

void Coordinator::release(Cue next, bool checkpoint) {
  publish_snapshot();
  const std::uint64_t state_bytes = checkpoint ? checkpoint_bytes() : 0;
  std::vector<BatchCounts> expected(workers_.size());
  for (WorkerId sender : workers_in(Status::kLive)) {
    const Arrival arrival = *std::exchange(workers_[sender.value].arrival, std::nullopt);
    for (const auto& [receiver, count] : arrival.sent) expected[receiver.value][sender] = count;
    ++awaited_;
  }
  const bool loading = cue().phase == Phase::kLoad;
  const bool relay = is_relay(next);
  history_.push(std::move(next), std::move(expected));
  if (loading && cue().phase == Phase::kCompute) base_ = cue().round;
  if (loading || options_.mode != RecoveryMode::kConfined) history_.drop_before(cue().round);

  // With every worker in the barrier, none is still reading a checkpoint.
  if (!ledger_.open() && ledger_.take_litter()) {
    actions_->emplace_back(action::Prune{ledger_.committed(), epoch_, cue().round});
  }
  if (checkpoint) ledger_.begin(cue(), *roster_, state_bytes);
  stop_released_ = checkpoint && stop_wanted_;
  for (WorkerId worker : workers_in(Status::kLive)) send_release(worker);
  if (!stop_released_ && !relay) chronicle_.on_released(cue());
}

Release Coordinator::release_for(WorkerId worker, const History::Entry& entry) const {
  const Checkpoint* newest = ledger_.newest();
  const auto recorded = entry.recorded.find(worker);
  return {
      .cue = entry.cue,
      .expected = entry.expected[worker.value],
      .checkpoint = ledger_.open() && ledger_.open()->checkpoint.cue.round == entry.cue.round,
      .stop = stop_released_,
      .committed = newest != nullptr ? std::optional(newest->cue.round) : std::nullopt,
      .replay_from = history_.first().round,
      .digest = entry.digests[worker.value],
      .recorded = recorded != entry.recorded.end() ? recorded->second : std::vector<std::string>(),
      .repeats = entry.cue.superstep < supersteps_passed_};
}

void Coordinator::send_release(WorkerId worker) {
  send(worker, release_for(worker, history_.entries().back()));
}

void Coordinator::send(WorkerId worker, decltype(Order::body) body) {
  actions_->emplace_back(Order{{worker, attempt_of(worker)}, roster_, std::move(body)});
}

void Coordinator::succeed() {
  Succeeded succeeded{.dropped = workers_in(Status::kLeftOut)};
  for (const Worker& worker : workers_) {
    if (worker.arrival) succeeded.outputs.push_back(worker.arrival->summary.output);
  }
  chronicle_.on_succeeded();
  end(std::move(succeeded));
}

void Coordinator::end(Outcome outcome) {
  if (!outcome_) outcome_ = std::move(outcome);
}

std::vector<WorkerId> Coordinator::workers_in(Status status) const {
  std::vector<WorkerId> found;
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    if (workers_[worker.value].status == status) found.push_back(worker);
  }
  return found;
}

}  // namespace understudy::engine
