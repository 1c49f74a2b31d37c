#include "supervision/core/checkpoint_tracker.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"

namespace understudy::engine {
namespace {

constexpr double kCostShare = 0.02;
// A checkpoint is assumed to cost as much as writing its bytes and this many more, for the syncs,
constexpr double kOverheadBytes = 4e6;
// at this speed until one has been measured.
constexpr double kAssumedBytesPerSecond = 400e6;
constexpr Seconds kShortestAutomaticInterval{0.5};
// No more work than this is at risk, unless checkpoints would then take over a tenth of the time.
constexpr Seconds kLongestAutomaticInterval{600};
constexpr double kHighestCostShare = 0.1;

}  // namespace

CheckpointTracker::CheckpointTracker(const RecoveryOptions& options,
                                     std::vector<Checkpoint> committed, std::uint32_t hosts)
    : interval_(options.interval),
      keep_(options.keep_checkpoints),
      hosts_(hosts),
      committed_(std::move(committed)) {}

// The next checkpoint is assumed to cost what the last did, or less if it holds less. The bytes
// that were written say nothing of that: states compress, and unchanged ones are not written.
Seconds CheckpointTracker::automatic_interval(std::uint64_t bytes) const {
  const double size = static_cast<double>(bytes) + kOverheadBytes;
  if (!measured_) {
    // Until a cluster has a checkpoint, the loss of its root costs all work, the loading too. That
    // checkpoint is mostly constants, which a long run has to write once in any case.
    const double share =
        committed_.empty() && hosts_ != 0 ? kHighestCostShare * hosts_ : kCostShare;
    return std::clamp(Seconds(size / kAssumedBytesPerSecond / share), kShortestAutomaticInterval,
                      kLongestAutomaticInterval);
  }
  const double measured_size = static_cast<double>(measured_->state_bytes) + kOverheadBytes;
  const Seconds cost = measured_->time * std::min(1.0, size / measured_size);
  return std::clamp(cost / kCostShare, kShortestAutomaticInterval,
                    std::max(kLongestAutomaticInterval, cost / kHighestCostShare));
}

bool CheckpointTracker::due(std::uint64_t superstep, std::uint64_t bytes, Seconds now) const {
  const Seconds elapsed = open_ ? Seconds(0) : now - last_closed_;
  return overdue_ ||
         std::visit(Overloaded{
                        [&](AutomaticCheckpoints) { return elapsed >= automatic_interval(bytes); },
                        [&](EverySupersteps every) {
                          return superstep > 0 && superstep % every.count == 0 &&
                                 superstep == every.only.value_or(superstep);
                        },
                        [&](Seconds period) { return elapsed >= period; },
                    },
                    interval_);
}

void CheckpointTracker::begin(RoundHeader header, const AttemptTable& attempt_table,
                              std::uint64_t state_bytes) {
  overdue_ = false;
  open_ = Open{{std::move(header), std::vector<CheckpointFiles>(attempt_table.size())}};
  open_->state_bytes = state_bytes;
  for (WorkerId worker; worker.value < attempt_table.size(); worker = worker.next()) {
    if (attempt_table[worker.value] != kDropped) open_->awaited.insert(worker);
  }
}

void CheckpointTracker::on_written(WorkerId worker, const CheckpointWritten& written) {
  if (!open_ || open_->checkpoint.header.round != written.round) return;
  if (open_->awaited.erase(worker) == 0) return;
  open_->checkpoint.files[worker.value] = written.files;
  open_->bytes += written.bytes;
  open_->seconds = std::max(open_->seconds, written.seconds);
  if (!open_->error) open_->error = written.error;
}

std::vector<Checkpoint> CheckpointTracker::begin_commit() {
  open_->committing = true;
  return with_open();
}

void CheckpointTracker::commit(Seconds now) {
  committed_ = with_open();
  measured_ = {open_->state_bytes, Seconds(open_->seconds)};
  last_closed_ = now;
  close();
}

void CheckpointTracker::fail(Seconds now) {
  last_closed_ = now;
  close();
}

void CheckpointTracker::abandon() {
  if (!open_ || open_->committing) return;
  overdue_ = true;
  close();
}

bool CheckpointTracker::take_garbage() { return std::exchange(garbage_, false); }

std::vector<Checkpoint> CheckpointTracker::with_open() const {
  const std::size_t older = std::min<std::size_t>(committed_.size(), keep_ - 1);
  std::vector<Checkpoint> kept(committed_.end() - static_cast<std::ptrdiff_t>(older),
                               committed_.end());
  kept.push_back(open_->checkpoint);
  return kept;
}

void CheckpointTracker::close() {
  open_.reset();
  garbage_ = true;
}

}  // namespace understudy::engine
