// Memory that a node supervisor shares with its worker processes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/files/descriptor.hpp"
#include "messages/protocol/failure.hpp"

namespace understudy::engine {

/// Holds what must stay visible when a process can no longer send: which job code each worker is
/// in, which injected faults have fired, and heartbeats. So heartbeats need no link, and a large
/// transfer cannot delay them.
class SharedStatus {
 public:
  struct Shape {
    std::uint32_t workers = 0;  ///< Also an upper bound on the number of processes.
    std::uint32_t faults = 0;
  };

  /// A call into a job's code.
  struct Call {
    std::uint64_t serial = 0;
    Place place;

    bool operator==(const Call&) const = default;
  };

  explicit SharedStatus(Shape shape);
  /// Maps the status that another process has created.
  SharedStatus(Shape shape, Descriptor file);

  const Descriptor& file() const { return file_; }

  void beat(ProcessId process, std::uint64_t memory_bytes = 0);
  std::uint64_t beats(ProcessId process) const { return processes_[process.value].beats; }
  std::uint64_t bytes_of(ProcessId process) const { return processes_[process.value].memory_bytes; }

  void set_position(WorkerId worker, const Position& position);
  /// While the worker runs, its parts may be from two consecutive rounds.
  Position position_of(WorkerId worker) const;

  void enter(WorkerId worker);
  void leave(WorkerId worker);
  std::optional<Call> call_of(WorkerId worker) const;

  /// Whether the worker waits in a collective.
  void set_waiting(WorkerId worker, bool waiting) {
    workers_[worker.value].waiting = waiting ? 1 : 0;
  }
  bool is_waiting(WorkerId worker) const { return workers_[worker.value].waiting != 0; }

  /// True for the first caller only.
  bool claim_fault(std::size_t index) { return faults_[index].exchange(1) == 0; }

 private:
  using Word = std::atomic<std::uint64_t>;

  /// A cache line of its own, since the worker writes to it in every round.
  struct alignas(64) WorkerWords {
    Word serial;  ///< Odd during a call.
    Word waiting;
    Word epoch;
    Word round;
    Word phase;
    Word superstep;
  };

  struct ProcessWords {
    Word beats;
    Word memory_bytes;
  };

  Descriptor file_;
  Mapping mapping_;
  WorkerWords* workers_;
  ProcessWords* processes_;
  Word* faults_;
};

}  // namespace understudy::engine
