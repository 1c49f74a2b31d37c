// One host's shared memory, with segments so small that every schedule fills and reuses some.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

#include "actors/protocol/log_memory.hpp"

namespace understudy::engine::simulation {

class HostMemory final : public LogMemory {
 public:
  HostMemory(std::uint32_t workers, std::size_t slot_count, std::size_t bytes)
      : heads_(workers), pins_(workers), posted_heads_(workers), slots_(slot_count) {
    segment_bytes = bytes;
    counters = &counters_;
    heads = heads_;
    pins = pins_;
    posted_heads = posted_heads_;
    slots = slots_;
  }
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override = default;

  // The protocol must not count on zeros, since a segment may have been used before.
  std::byte* segment(std::uint32_t slot) override {
    while (segments_.size() <= slot) {
      const auto next = static_cast<std::uint32_t>(segments_.size());
      segments_.push_back(Payload::allocate(segment_bytes));
      slot_at_[segments_.back().bytes().data()] = &slots_[next];
      release(next);
    }
    return segments_[slot].writable_bytes().data();
  }

  void release(std::uint32_t slot) override {
    std::fill_n(segment(slot), segment_bytes, std::byte{0x40});
  }

  [[noreturn]] void refuse_more() const override { throw std::runtime_error("segments pile up"); }

  /// Null if the bytes are in no segment.
  const Slot* slot_of(const std::byte* bytes) const {
    auto found = slot_at_.upper_bound(bytes);
    if (found == slot_at_.begin()) return nullptr;
    --found;
    return std::less()(bytes, found->first + segment_bytes) ? found->second : nullptr;
  }

 private:
  LogCounters counters_{};
  std::vector<LogHead> heads_;
  std::vector<Pins> pins_;
  std::vector<std::array<PostedHead, 2>> posted_heads_;
  std::vector<Slot> slots_;
  std::vector<Payload> segments_;
  std::map<const std::byte*, const Slot*> slot_at_;
};

}  // namespace understudy::engine::simulation
