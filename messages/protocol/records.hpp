// Facts about a run that are both sent between processes and stored.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "messages/protocol/ids.hpp"

namespace understudy::engine {

enum class Phase : std::uint8_t { kLoad, kCompute, kFinish };

/// What a worker must know to begin a superstep, a round of loading or the finish phase.
struct RoundHeader {
  Round round;
  Phase phase = Phase::kLoad;
  /// 0 while loading. In the finish phase, the number of supersteps that were run.
  std::uint64_t superstep = 0;
  /// Each worker's share of the last round's aggregates, in the order of the workers. Never null.
  std::shared_ptr<const std::vector<std::string>> contributions =
      std::make_shared<const std::vector<std::string>>();
};

/// The names of the files, in the checkpoint folder, that hold one worker's checkpoint. The first
/// was written for it; the others are earlier files that hold states which have not changed.
using CheckpointFiles = std::vector<std::string>;

/// Every worker's declared state and mailbox at the start of a superstep.
struct Checkpoint {
  RoundHeader header;
  /// By worker. Empty for a worker that was dropped from the run.
  std::vector<CheckpointFiles> files;
};

/// The results of one worker's recorded calls, by round.
using RecordedCalls = std::map<Round, std::vector<std::string>>;

/// From where, and how far, the workers of a failed run can each be replayed alone.
struct ReplayPoint {
  struct Worker {
    bool dropped = false;
    CheckpointFiles checkpoint;  ///< Empty: the state comes from the input.
    RecordedCalls recorded;
  };

  Epoch epoch;
  RoundHeader header;
  Round last;  ///< The last round that a worker is known to have begun.
  std::vector<Worker> workers;
};

/// One worker's part of one output.
struct Part {
  std::string output;  ///< Its name; empty for the main one.
  std::string file;    ///< Its name in the folder of parts; empty if the worker wrote no row.
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  std::uint64_t rows = 0;
  // What each row holds: see `ResultLayout`.
  std::vector<std::string> columns;
  std::string types;
  std::uint64_t width = 0;
};

/// What one worker wrote in a round: its share of the result, or of a superstep's snapshots.
struct WorkerOutput {
  std::vector<Part> parts;
  std::map<std::string, double> results;
  std::map<std::string, std::int64_t> counts;
};

}  // namespace understudy::engine
