// Writing and restoring one worker's checkpoints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/batch.hpp"
#include "messages/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

struct StateView {
  std::string name;
  std::span<const std::byte> bytes;
  /// The bytes stay as and where they are while the `WorkerCheckpoints` lives.
  bool constant = false;
  /// If set, it stands for `bytes`. `write` calls it once, and what it gives lasts as long as it
  /// does.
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
  struct Snapshot;
  using StateSink = std::function<void(const std::string& name, std::span<const std::byte> bytes)>;

  /// Touches no file.
  WorkerCheckpoints(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt);
  ~WorkerCheckpoints();

  /// Hands every stored state to `sink` and returns the mailbox. Throws NewerFormat,
  /// TransientError if a file cannot be read, or DamagedFile if one is missing or has wrong bytes.
  Mailbox restore(Round round, const CheckpointFiles& files, const StateSink& sink);

  /// Copies the mailbox, and the states that differ from the committed checkpoint's. `committed`
  /// is that checkpoint's round; it is of use only if this object wrote or restored it.
  std::shared_ptr<Snapshot> capture(Round round, std::optional<Round> committed,
                                    std::span<const StateView> states, const Mailbox& mailbox);

  /// Makes the snapshot durable, or throws std::system_error and leaves no file of it.
  WrittenCheckpoint write(const Snapshot& snapshot);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// Removes the checkpoint files from before `round` of `epoch` that none of `kept` names. An error
/// only leaves a file behind.
void prune_checkpoints(const RunStore& store, std::span<const Checkpoint> kept, Epoch epoch,
                       Round round);

}  // namespace understudy::engine
