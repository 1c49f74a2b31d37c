// Writing and restoring one worker's checkpoints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include "persistence/stored_name.hpp"
#include "persistence/stored_records.hpp"

namespace understudy::engine {

struct StateView {
  std::string name;
  std::span<const std::byte> bytes;
  /// The bytes neither change nor move during the lifetime of the `WorkerCheckpoints`.
  bool constant = false;
  /// If set, replaces `bytes`. `write` calls it once; the result lives as long as this function.
  std::function<std::span<const std::byte>()> fetch;
};

struct WrittenCheckpoint {
  CheckpointFiles files;
  std::uint64_t bytes = 0;  ///< Newly written.
};

/// One attempt's checkpoints. `restore` and `capture` run on the job's thread and `write` on
/// another, one at a time and in order. A capture may overlap the write of an abandoned one.
class WorkerCheckpoints {
 public:
  struct CapturedState;
  using StateSink = std::function<void(const std::string& name, std::span<const std::byte> bytes)>;

  /// Touches no file.
  WorkerCheckpoints(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt);

  /// Hands every stored state to `sink` and returns the mailbox. Throws NewerFormat,
  /// TransientError if a file cannot be read, or DamagedFile if one is missing or has wrong bytes.
  Mailbox restore(Round round, const CheckpointFiles& files, const StateSink& sink);

  /// In place of `restore`: learns which states are in the checkpoints of the worker's last
  /// attempt, so that those that do not change are not written again. That attempt has ended.
  void inherit(const WorkerCheckpoints& last) { known_ = last.known_; }

  /// Copies the mailbox, and the states that differ from the committed checkpoint's. `committed`
  /// is that checkpoint's round; it is of use only if this object wrote or restored it.
  std::shared_ptr<CapturedState> capture(Round round, std::optional<Round> committed,
                                         std::span<const StateView> states, const Mailbox& mailbox);

  /// Makes the captured state durable, or throws std::system_error and leaves no file behind.
  WrittenCheckpoint write(const CapturedState& captured);

 private:
  void open(const std::string& file) const;
  void require_file(const std::string& file);
  Fingerprint constant_fingerprint(const StateView& view);
  void remember(Round round, StateRecords states);
  StateRecords forget_all_but(std::optional<Round> round);

  RunStore store_;
  StoredName owner_;
  std::shared_ptr<class SpareBuffer> spare_;
  std::map<std::string, Fingerprint> constant_fingerprints_;  ///< Writing thread only.
  std::mutex mutex_;
  std::map<Round, StateRecords> known_;  ///< Checkpoints written or restored; under `mutex_`.
};

/// Removes the checkpoint files from before `round` of `epoch` that no checkpoint in `kept` refers
/// to. An error only leaves a file behind.
void prune_checkpoints(const RunStore& store, std::span<const Checkpoint> kept, Epoch epoch,
                       Round round);

}  // namespace understudy::engine
