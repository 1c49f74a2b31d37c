// Tracks the committed checkpoints and the open one, and decides when the next is due.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

class CheckpointTracker {
 public:
  /// One checkpoint is open at a time, from its release until its manifest is published.
  struct Open {
    Checkpoint checkpoint;
    std::set<WorkerId> awaited;
    std::uint64_t state_bytes = 0;  ///< As the workers hold them.
    std::uint64_t bytes = 0;        ///< Newly written.
    double seconds = 0;             ///< Of the slowest worker.
    std::optional<Error> error;     ///< The first.
    bool committing = false;
  };

  /// `hosts` is 0 unless the run is on a cluster.
  CheckpointTracker(const RecoveryOptions& options, std::vector<Checkpoint> committed,
                    std::uint32_t hosts = 0);

  /// Oldest first.
  const std::vector<Checkpoint>& committed() const { return committed_; }
  const Checkpoint* newest() const { return committed_.empty() ? nullptr : &committed_.back(); }
  void discard_newest() { committed_.pop_back(); }

  const std::optional<Open>& open() const { return open_; }
  bool committing() const { return open_ && open_->committing; }

  /// Whether the interval calls for a checkpoint of `bytes` at the start of `superstep`.
  bool due(std::uint64_t superstep, std::uint64_t bytes, Seconds now) const;

  /// Makes the next one due at once.
  void hurry() { overdue_ = true; }

  void begin(RoundHeader header, const AttemptTable& attempt_table, std::uint64_t state_bytes = 0);
  void on_written(WorkerId worker, const CheckpointWritten& written);
  /// Returns the checkpoints that will be committed once the manifest is published.
  std::vector<Checkpoint> begin_commit();
  void commit(Seconds now);
  /// Closes a checkpoint that could not be stored. The next comes at the usual interval.
  void fail(Seconds now);
  /// Closes the open checkpoint, unless it is being committed. The next is due at once.
  void abandon();

  /// Whether files have been left behind since the last call.
  bool take_garbage();

 private:
  struct Measurement {
    std::uint64_t state_bytes = 0;
    Seconds time{0};
  };

  Seconds automatic_interval(std::uint64_t bytes) const;
  std::vector<Checkpoint> with_open() const;
  void close();

  CheckpointInterval interval_;
  std::uint32_t keep_;
  std::uint32_t hosts_;
  std::vector<Checkpoint> committed_;
  std::optional<Open> open_;
  bool overdue_ = false;
  bool garbage_ = false;
  Seconds last_closed_{0};
  std::optional<Measurement> measured_;  ///< Of the last commit.
};

}  // namespace understudy::engine
