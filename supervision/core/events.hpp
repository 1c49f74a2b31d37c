// The events that the supervision tree reports during a run, and the run's outcome.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/protocol/failure.hpp"
#include "messages/protocol/records.hpp"

namespace understudy::engine {

enum class WorkerState : std::uint8_t {
  kLoading,
  kRunning,
  kWaiting,  ///< In the barrier.
  kRecovering,
  kRollingBack,
  kDone,
  kFailed,
};

namespace event {

struct WorkerStarted {
  WorkerId worker;
  Attempt attempt;
  int pid = 0;
  std::optional<int> device;  ///< Its GPU.
  std::string node;           ///< Empty for the root's.
};

struct NodeJoined {
  std::string node;
  int pid = 0;
  bool spare = false;
};

struct NodeLost {
  std::string node;
  std::string cause;
};

/// Workers have moved to other hosts at a checkpoint, and all are computing again.
struct Rebalanced {
  struct Node {
    std::string name;  ///< Empty for the root's.
    std::uint32_t workers = 0;
  };
  std::uint64_t superstep = 0;
  std::vector<WorkerId> workers;  ///< Those that have moved.
  std::vector<Node> nodes;
  double seconds = 0;  ///< For which the run stood still.
};

/// The root's total traffic to and from other processes, reported at the end.
struct Traffic {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

/// Changes between running and waiting are sampled a few times a second; no other is left out.
struct WorkerChanged {
  WorkerId worker;
  Attempt attempt;
  WorkerState state = WorkerState::kLoading;
};

/// A superstep, or the writing of the output, has begun. It repeats after a rollback.
struct Released {
  Place place;
};

struct CheckpointCommitted {
  std::uint64_t superstep = 0;
  std::uint64_t bytes = 0;  ///< Newly written.
};

struct SnapshotPublished {
  std::uint64_t superstep = 0;
  std::string path;
};

/// One for each worker that a failure took down.
struct WorkerFailed {
  WorkerId worker;
  Attempt attempt;
  Failure failure;
  AttemptStats stats;  ///< As of its last progress report.
  std::string output;  ///< The end of what its process printed.
};

struct WorkerRecovered {
  WorkerId worker;
  Attempt attempt;
};

/// Every worker is back where the run was when it failed. Failures that overlap share one.
struct RecoveryEnded {
  std::vector<WorkerId> workers;  ///< All that computed again.
  std::string cause;              ///< Of the first failure.
  bool global = false;
  std::optional<std::uint64_t> checkpoint;  ///< Its superstep; nothing: from the input.
  std::uint64_t replayed = 0;               ///< Supersteps.
  double seconds = 0;
};

struct WorkerDropped {
  WorkerId worker;
  std::string cause;
};

struct WorkerFinished {
  WorkerId worker;
  Attempt attempt;
  AttemptStats stats;
};

/// A line from the job, such as what it read.
struct Note {
  std::string text;
  std::optional<WorkerId> worker;
};

/// Where one worker is, as of its last progress report.
struct WorkerProgress {
  Attempt attempt;
  WorkerState state = WorkerState::kLoading;
  AttemptStats stats;
};

/// Every worker's latest figures, for the timeline. They grow rarer as the run goes on.
struct Timings {
  Place place;  ///< What comes next.
  std::vector<WorkerProgress> workers;
};

/// The run as it is now, a few times a second.
struct StatusSample {
  struct Worker {
    WorkerProgress progress;
    std::uint64_t superstep = 0;
    bool awaited = false;                  ///< The barrier is waiting for it.
    std::optional<double> silent_seconds;  ///< Since its process's last heartbeat.
  };
  Place place;
  std::vector<Worker> workers;
};

/// The values that each gauge has had, on the first worker that sets it.
struct Gauges {
  std::map<std::string, GaugeSeries> series;
};

struct Warning {
  std::string text;
};

}  // namespace event

using Event = std::variant<event::WorkerStarted, event::WorkerChanged, event::Released,
                           event::CheckpointCommitted, event::WorkerFailed, event::WorkerRecovered,
                           event::RecoveryEnded, event::WorkerDropped, event::WorkerFinished,
                           event::Note, event::Warning, event::SnapshotPublished, event::NodeJoined,
                           event::NodeLost, event::Rebalanced, event::Traffic, event::Timings,
                           event::StatusSample, event::Gauges>;

/// What the workers wrote in a superstep whose barrier has passed.
struct Snapshot {
  std::uint64_t superstep = 0;
  std::vector<WorkerOutput> workers;  ///< In their order; those that wrote nothing are left out.
};

struct Succeeded {
  std::vector<WorkerOutput> outputs;  ///< In the order of the workers, the dropped ones left out.
  std::vector<WorkerId> dropped;      ///< If any, the result is partial.
};

struct Stopped {
  std::optional<std::uint64_t> checkpoint;  ///< The superstep that the run will resume from.
};

struct Failed {
  FailureKind kind = FailureKind::kFatal;
  std::string message;  ///< Complete: who, where, why, and what the user can do.
  std::string stack_trace;
};

using Outcome = std::variant<Succeeded, Stopped, Failed>;

}  // namespace understudy::engine
