#include "supervision/checkpoint_ledger.hpp"

#include <algorithm>
#include <utility>

#include "messages/overloaded.hpp"

namespace understudy::engine {
namespace {

constexpr double kCostShare = 0.02;
// A checkpoint is taken to cost as much as writing its bytes and this many more, for the syncs,
constexpr double kOverheadBytes = 4e6;
// at this speed until one has been measured.
constexpr double kAssumedBytesPerSecond = 400e6;
constexpr Seconds kShortestAutomaticInterval{0.5};

}  // namespace

CheckpointLedger::CheckpointLedger(const RecoveryOptions& options,
                                   std::vector<Checkpoint> committed)
    : interval_(options.interval),
      keep_(options.keep_checkpoints),
      committed_(std::move(committed)),
      seconds_per_byte_(1 / kAssumedBytesPerSecond) {}

bool CheckpointLedger::due(std::uint64_t superstep, std::uint64_t bytes, Seconds now) const {
  const Seconds elapsed = open_ ? Seconds(0) : now - last_closed_;
  const Seconds cost((static_cast<double>(bytes) + kOverheadBytes) * seconds_per_byte_);
  return overdue_ ||
         std::visit(Overloaded{
                        [&](AutomaticCheckpoints) {
                          return elapsed >= std::max(cost / kCostShare, kShortestAutomaticInterval);
                        },
                        [&](EverySupersteps every) {
                          return superstep > 0 && superstep % every.count == 0 &&
                                 superstep == every.only.value_or(superstep);
                        },
                        [&](Seconds period) { return elapsed >= period; },
                    },
                    interval_);
}

void CheckpointLedger::begin(Cue cue, const Roster& roster) {
  overdue_ = false;
  open_ = Open{{std::move(cue), std::vector<CheckpointFiles>(roster.size())}};
  for (WorkerId worker; worker.value < roster.size(); worker = worker.next()) {
    if (roster[worker.value] != kDropped) open_->awaited.insert(worker);
  }
}

void CheckpointLedger::on_written(WorkerId worker, const CheckpointWritten& written) {
  if (!open_ || open_->checkpoint.cue.round != written.round) return;
  if (open_->awaited.erase(worker) == 0) return;
  open_->checkpoint.files[worker.value] = written.files;
  open_->bytes += written.bytes;
  open_->seconds = std::max(open_->seconds, written.seconds);
  if (open_->error.empty()) open_->error = written.error;
}

std::vector<Checkpoint> CheckpointLedger::begin_commit() {
  open_->committing = true;
  return with_open();
}

void CheckpointLedger::commit(Seconds now) {
  committed_ = with_open();
  seconds_per_byte_ = open_->seconds / (static_cast<double>(open_->bytes) + kOverheadBytes);
  last_closed_ = now;
  close();
}

void CheckpointLedger::fail(Seconds now) {
  last_closed_ = now;
  close();
}

void CheckpointLedger::abandon() {
  if (!open_ || open_->committing) return;
  overdue_ = true;
  close();
}

bool CheckpointLedger::take_litter() { return std::exchange(litter_, false); }

std::vector<Checkpoint> CheckpointLedger::with_open() const {
  const std::size_t older = std::min<std::size_t>(committed_.size(), keep_ - 1);
  std::vector<Checkpoint> kept(committed_.end() - static_cast<std::ptrdiff_t>(older),
                               committed_.end());
  kept.push_back(open_->checkpoint);
  return kept;
}

void CheckpointLedger::close() {
  open_.reset();
  litter_ = true;
}

}  // namespace understudy::engine
