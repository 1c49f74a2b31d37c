// The files of one worker's checkpoint.
#pragma once

#include <cstdint>
#include <span>

#include "persistence/checkpoint.hpp"
#include "persistence/stored_name.hpp"
#include "persistence/stored_records.hpp"

namespace understudy::engine {

/// A state that no earlier file holds.
struct NewState {
  StateView view;
  Fingerprint fingerprint;
};

/// Durably writes the checkpoint `name`, and a file of constants beside it if any are new. `index`
/// lists the states in earlier files on entry, and all states on return. Returns the bytes written,
/// or throws std::system_error and leaves neither file.
std::uint64_t write_checkpoint_files(const RunStore& store, const StoredName& name,
                                     std::span<const NewState> states,
                                     std::span<const std::byte> batch_bytes,
                                     CheckpointIndex& index);

struct RestoredCheckpoint {
  StateRecords states;
  Mailbox mailbox;
};

/// Throws NewerFormat, DamagedFile, or TransientError if a file cannot be read. A file whose bytes
/// are wrong is set aside, in place of any that was set aside for the worker before.
RestoredCheckpoint read_checkpoint_files(const RunStore& store, const StoredName& name,
                                         const WorkerCheckpoints::StateSink& sink);

}  // namespace understudy::engine
