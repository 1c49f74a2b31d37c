#include "actors/runtime/shared_status.hpp"

namespace understudy::engine {

SharedStatus::SharedStatus(Shape shape)
    : SharedStatus(shape, memory_file("understudy-status",
                                      shape.workers * (sizeof(WorkerWords) + sizeof(ProcessWords)) +
                                          shape.faults * sizeof(Word))) {}

SharedStatus::SharedStatus(Shape shape, Descriptor file)
    : file_(std::move(file)),
      mapping_(file_, Mapping::Access::kSharedWrite),
      workers_(reinterpret_cast<WorkerWords*>(mapping_.bytes().data())),
      processes_(reinterpret_cast<ProcessWords*>(workers_ + shape.workers)),
      faults_(reinterpret_cast<Word*>(processes_ + shape.workers)) {
  static_assert(Word::is_always_lock_free);
}

void SharedStatus::beat(ProcessId process, std::uint64_t memory_bytes) {
  processes_[process.value].memory_bytes = memory_bytes;
  ++processes_[process.value].beats;
}

void SharedStatus::set_position(WorkerId worker, const Position& position) {
  WorkerWords& words = workers_[worker.value];
  words.round.store(position.round.value, std::memory_order_relaxed);
  words.phase.store(static_cast<std::uint64_t>(position.place.phase), std::memory_order_relaxed);
  words.superstep.store(position.place.superstep, std::memory_order_relaxed);
  words.epoch.store(position.epoch.value, std::memory_order_release);
}

Position SharedStatus::position_of(WorkerId worker) const {
  const WorkerWords& words = workers_[worker.value];
  return {Epoch(words.epoch),
          Round(words.round),
          {static_cast<Phase>(words.phase.load()), words.superstep}};
}

void SharedStatus::enter(WorkerId worker) {
  Word& serial = workers_[worker.value].serial;
  serial.store((serial + 1) | 1U, std::memory_order_release);
}

void SharedStatus::leave(WorkerId worker) {
  Word& serial = workers_[worker.value].serial;
  serial.store((serial | 1U) + 1, std::memory_order_release);
  workers_[worker.value].waiting.store(0, std::memory_order_relaxed);
}

std::optional<SharedStatus::Call> SharedStatus::call_of(WorkerId worker) const {
  const std::uint64_t serial = workers_[worker.value].serial;
  if (serial % 2 == 0) return std::nullopt;
  return Call{serial, position_of(worker).place};
}

}  // namespace understudy::engine
