// A model of the run directory, which keeps the contracts of persistence/.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "supervision/core/actions.hpp"
#include "tests/simulator/model_job.hpp"

namespace understudy::engine::simulation {

/// The attempt that a file belongs to.
struct Owner {
  WorkerId worker;
  Epoch epoch;
  Attempt attempt;
  NodeId node;  ///< A log can be read only there.
};

class Logs {
 public:
  /// Returns the bytes stored. Without a mailbox it records that the write failed.
  std::uint64_t append(Owner owner, Round round, std::optional<Mailbox> mailbox);
  std::optional<Mailbox> read(Owner owner, Round round) const;
  void trim(Owner owner, Round round);

  /// Loses one worker's mailboxes from `first` to `last`.
  void lose(WorkerId worker, Round first, Round last);
  void clear() { entries_.clear(); }

  /// Whether a fault kept the mailbox out of the log, or took it out.
  bool spoiled(Owner owner, Round round) const;
  std::uint64_t bytes_of(Owner owner) const;

 private:
  struct Entry {
    Owner owner;
    Round round;
    std::optional<Mailbox> mailbox;
    std::uint64_t bytes = 0;
  };

  static bool is_copy(const Entry& entry, Owner reader, Round round);

  std::vector<Entry> entries_;
};

struct CapturedState {
  JobState state;
  Mailbox mailbox;
};

class Checkpoints {
 public:
  /// The new checkpoint also names `shared`, if that file is still there.
  CheckpointFiles write(Owner owner, Round round, CapturedState captured,
                        const std::optional<std::string>& shared);
  /// Nothing if a file is damaged or missing.
  std::optional<CapturedState> read(const CheckpointFiles& files) const;

  /// These two check that the manifest names no missing file, unless damage has voided it anyway.
  void commit(std::vector<Checkpoint> checkpoints);
  void prune(const action::Prune& prune);

  /// Damages a file of the worker in the newest checkpoint, and says whether there was one.
  bool damage(WorkerId worker, bool shared_file);

  const std::vector<Checkpoint>& manifest() const { return manifest_; }
  bool any_damage() const { return any_damage_; }
  std::size_t files_of(WorkerId worker) const;

 private:
  struct File {
    Owner owner;
    Round round;
    CapturedState captured;
    bool damaged = false;
    bool removed = false;
  };

  void check_manifest() const;

  std::vector<File> files_;  ///< A file's name is its index.
  std::vector<Checkpoint> manifest_;
  bool any_damage_ = false;
};

struct Storage {
  Logs logs;
  Checkpoints checkpoints;
  /// What a reload gives.
  std::map<std::pair<Epoch, WorkerId>, JobState> loaded;
  /// A part's name is its index.
  std::vector<JobState> parts;
};

}  // namespace understudy::engine::simulation
