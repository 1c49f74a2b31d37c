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
  std::uint64_t beats(ProcessId process) const { return word(process.value); }
  std::uint64_t bytes_of(ProcessId process) const;

  void enter(WorkerId worker, Place place);
  void leave(WorkerId worker);
  std::optional<Call> call_of(WorkerId worker) const;
  Place place_of(WorkerId worker) const;  ///< Of its last call.

  /// True for the first caller only.
  bool claim_fault(std::size_t index);

 private:
  std::atomic_ref<std::uint64_t> word(std::size_t index) const;

  Shape shape_;
  Descriptor file_;
  Mapping mapping_;
};

}  // namespace understudy::engine
