// A model of the run directory, which keeps the contracts of persistence/.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "messages/protocol/segment_store.hpp"
#include "supervision/core/actions.hpp"
#include "tests/simulator/model_job.hpp"

namespace understudy::engine::simulation {

/// The attempt that a file belongs to.
struct Owner {
  WorkerId worker;
  Epoch epoch;
  Attempt attempt;
};

/// All hosts share it, so a worker that has moved finds the segments of its old log there.
class Logs final : public SegmentStore {
 public:
  void write(const SegmentName& name, std::span<const std::byte> bytes) override {
    segments_[name] = Payload::copy_of(bytes);
  }
  std::vector<SegmentName> list(WorkerId worker, Epoch epoch) override;
  std::optional<Payload> read(const SegmentName& name) override;
  void trim(WorkerId worker, Epoch epoch, Round round) override;

  void clear() { segments_.clear(); }
  bool was_read() const { return was_read_; }

 private:
  std::map<SegmentName, Payload> segments_;
  bool was_read_ = false;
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
