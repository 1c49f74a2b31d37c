#include "actors/board.hpp"

#include <utility>

namespace understudy::engine {
namespace {

// The words are: a heartbeat, a serial, a place and memory for each worker, as rows; then the
// drills. A serial is odd during a call. A place is the superstep, with the phase in the two low
// bits.
constexpr std::size_t kSerialRow = 1;
constexpr std::size_t kPlaceRow = 2;
constexpr std::size_t kMemoryRow = 3;
constexpr std::size_t kDrillRow = 4;
constexpr std::uint64_t kPhases = 4;

static_assert(std::atomic_ref<std::uint64_t>::is_always_lock_free);

}  // namespace

Board::Board(Shape shape)
    : Board(shape, memory_file("understudy-board", (kDrillRow * shape.workers + shape.drills) *
                                                       sizeof(std::uint64_t))) {}

Board::Board(Shape shape, Descriptor file)
    : shape_(shape), file_(std::move(file)), mapping_(file_, true) {}

void Board::beat(ProcessId process, std::uint64_t bytes) {
  word(kMemoryRow * shape_.workers + process.value) = bytes;
  ++word(process.value);
}

std::uint64_t Board::bytes_of(ProcessId process) const {
  return word(kMemoryRow * shape_.workers + process.value);
}

void Board::enter(WorkerId worker, Place place) {
  word(kPlaceRow * shape_.workers + worker.value) =
      place.superstep * kPhases + static_cast<std::uint64_t>(place.phase);
  const auto serial = word(kSerialRow * shape_.workers + worker.value);
  serial = (serial + 1) | 1U;
}

void Board::leave(WorkerId worker) {
  const auto serial = word(kSerialRow * shape_.workers + worker.value);
  serial = (serial | 1U) + 1;
}

std::optional<Board::Call> Board::call_of(WorkerId worker) const {
  const std::uint64_t serial = word(kSerialRow * shape_.workers + worker.value);
  if (serial % 2 == 0) return std::nullopt;
  return Call{serial, place_of(worker)};
}

Place Board::place_of(WorkerId worker) const {
  const std::uint64_t place = word(kPlaceRow * shape_.workers + worker.value);
  return {static_cast<Phase>(place % kPhases), place / kPhases};
}

bool Board::spend_drill(std::size_t index) {
  return word(kDrillRow * shape_.workers + index).exchange(1) == 0;
}

std::atomic_ref<std::uint64_t> Board::word(std::size_t index) const {
  return std::atomic_ref(reinterpret_cast<std::uint64_t*>(mapping_.bytes().data())[index]);
}

}  // namespace understudy::engine
