#include "actors/runtime/shared_status.hpp"

#include <utility>

namespace understudy::engine {
namespace {

// The memory holds four rows with one word for each worker: heartbeats, serials, places and memory
// use. One word for each injected fault follows. A serial is odd during a call. A place is the
// superstep, with the phase in the two low bits.
constexpr std::size_t kSerialRow = 1;
constexpr std::size_t kPlaceRow = 2;
constexpr std::size_t kMemoryRow = 3;
constexpr std::size_t kFaultRow = 4;
constexpr std::uint64_t kPhases = 4;

static_assert(std::atomic_ref<std::uint64_t>::is_always_lock_free);

}  // namespace

SharedStatus::SharedStatus(Shape shape)
    : SharedStatus(
          shape, memory_file("understudy-status",
                             (kFaultRow * shape.workers + shape.faults) * sizeof(std::uint64_t))) {}

SharedStatus::SharedStatus(Shape shape, Descriptor file)
    : shape_(shape), file_(std::move(file)), mapping_(file_, Mapping::Access::kSharedWrite) {}

void SharedStatus::beat(ProcessId process, std::uint64_t memory_bytes) {
  word(kMemoryRow * shape_.workers + process.value) = memory_bytes;
  ++word(process.value);
}

std::uint64_t SharedStatus::bytes_of(ProcessId process) const {
  return word(kMemoryRow * shape_.workers + process.value);
}

void SharedStatus::enter(WorkerId worker, Place place) {
  word(kPlaceRow * shape_.workers + worker.value) =
      place.superstep * kPhases + static_cast<std::uint64_t>(place.phase);
  const auto serial = word(kSerialRow * shape_.workers + worker.value);
  serial = (serial + 1) | 1U;
}

void SharedStatus::leave(WorkerId worker) {
  const auto serial = word(kSerialRow * shape_.workers + worker.value);
  serial = (serial | 1U) + 1;
}

std::optional<SharedStatus::Call> SharedStatus::call_of(WorkerId worker) const {
  const std::uint64_t serial = word(kSerialRow * shape_.workers + worker.value);
  if (serial % 2 == 0) return std::nullopt;
  return Call{serial, place_of(worker)};
}

Place SharedStatus::place_of(WorkerId worker) const {
  const std::uint64_t place = word(kPlaceRow * shape_.workers + worker.value);
  return {static_cast<Phase>(place % kPhases), place / kPhases};
}

bool SharedStatus::claim_fault(std::size_t index) {
  return word(kFaultRow * shape_.workers + index).exchange(1) == 0;
}

std::atomic_ref<std::uint64_t> SharedStatus::word(std::size_t index) const {
  return std::atomic_ref(reinterpret_cast<std::uint64_t*>(mapping_.bytes().data())[index]);
}

}  // namespace understudy::engine
