// The files of the log segments that have left memory.
#pragma once

#include "messages/protocol/segment_store.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// One compressed file for each segment, in the store's log folder. None is synced.
class SegmentFiles final : public SegmentStore {
 public:
  explicit SegmentFiles(RunStore store) : store_(std::move(store)) {}

  void write(const SegmentName& name, std::span<const std::byte> bytes) override;
  std::vector<SegmentName> list(WorkerId worker, Epoch epoch) override;
  /// Throws NewerFormat.
  std::optional<Payload> read(const SegmentName& name) override;
  void trim(WorkerId worker, Epoch epoch, Round round) override;

 private:
  RunStore store_;
};

}  // namespace understudy::engine
