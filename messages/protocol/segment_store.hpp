// Where the segments of a log go when they leave memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "messages/protocol/ids.hpp"

namespace understudy::engine {

struct SegmentName {
  WorkerId worker;
  Epoch epoch;
  /// The attempt that began this log. A worker that moves to another host begins a new one.
  Attempt origin;
  Round last;                ///< The last round that has bytes in it.
  std::uint64_t serial = 0;  ///< Of a segment of batches; 0 for one of records.

  auto operator<=>(const SegmentName&) const = default;
};

/// Thread-safe.
class SegmentStore {
 public:
  virtual ~SegmentStore() = default;

  /// Throws std::system_error.
  virtual void write(const SegmentName& name, std::span<const std::byte> bytes) = 0;

  /// One worker's segments of one epoch, as far as they can be listed.
  virtual std::vector<SegmentName> list(WorkerId worker, Epoch epoch) = 0;

  /// Nothing if it is missing or damaged.
  virtual std::optional<Payload> read(const SegmentName& name) = 0;

  /// Removes the worker's segments that end before `round` of `epoch`.
  virtual void trim(WorkerId worker, Epoch epoch, Round round) = 0;
};

}  // namespace understudy::engine
