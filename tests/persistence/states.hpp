// A worker's states as the tests hold them.
#pragma once

#include "persistence/checkpoint.hpp"
#include "tests/persistence/fixtures.hpp"

namespace understudy::testing {

/// Those whose names start with "constant" are.
using States = std::map<std::string, Bytes>;

inline std::vector<StateView> views_of(const States& states) {
  std::vector<StateView> views;
  for (const auto& [name, bytes] : states)
    views.push_back({name, bytes, name.starts_with("constant")});
  return views;
}

inline WrittenCheckpoint save(WorkerCheckpoints& checkpoints, Round round,
                              std::optional<Round> committed, const States& states,
                              const Mailbox& mailbox = {}) {
  return checkpoints.write(*checkpoints.capture(round, committed, views_of(states), mailbox));
}

inline Checkpoint checkpoint_at(Round round, const CheckpointFiles& files) {
  Checkpoint checkpoint;
  checkpoint.header.round = round;
  checkpoint.files = {files};
  return checkpoint;
}

/// Whether a new attempt gets just these states and this mailbox back.
inline bool restores(const RunStore& store, Round round, const CheckpointFiles& files,
                     const States& states, const Mailbox& mailbox = {}) {
  States found;
  const auto sink = [&](const std::string& name, std::span<const std::byte> bytes) {
    found[name].assign(bytes.begin(), bytes.end());
  };
  return WorkerCheckpoints(store, kWorker, kEpoch, Attempt(9)).restore(round, files, sink) ==
             mailbox &&
         found == states;
}

}  // namespace understudy::testing
