// Memory that a node supervisor shares with its worker processes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "messages/descriptor.hpp"
#include "messages/failure.hpp"

namespace understudy::engine {

/// It holds what must be seen even when a process can no longer send: heartbeats, which so wait
/// behind no transfer and need no link; what job code each worker is in; and which drills are
/// spent.
class Board {
 public:
  struct Shape {
    std::uint32_t workers = 0;  ///< There are never more processes than these.
    std::uint32_t drills = 0;
  };

  /// A call into a job's code.
  struct Call {
    std::uint64_t serial = 0;
    Place place;

    bool operator==(const Call&) const = default;
  };

  explicit Board(Shape shape);
  /// The board that another process has made.
  Board(Shape shape, Descriptor file);

  const Descriptor& file() const { return file_; }

  /// `bytes` is the memory that the process has.
  void beat(ProcessId process, std::uint64_t bytes = 0);
  std::uint64_t beats(ProcessId process) const { return word(process.value); }
  std::uint64_t bytes_of(ProcessId process) const;

  void enter(WorkerId worker, Place place);
  void leave(WorkerId worker);
  std::optional<Call> call_of(WorkerId worker) const;
  /// Of its last call.
  Place place_of(WorkerId worker) const;

  /// True for the first caller only.
  bool spend_drill(std::size_t index);

 private:
  std::atomic_ref<std::uint64_t> word(std::size_t index) const;

  Shape shape_;
  Descriptor file_;
  Mapping mapping_;
};

}  // namespace understudy::engine
