#include "actors/protocol/log_segments.hpp"

#include <algorithm>
#include <cstring>

namespace understudy::engine {

std::optional<Spill> spill_of(LogMemory& memory, std::uint32_t slot) {
  const Slot& held = memory.slots[slot];
  const std::uint64_t serial = held.serial;
  if (serial == 0 || held.kind == SegmentKind::kTransient || held.first == kNoRound) {
    return std::nullopt;
  }
  const WorkerId worker(held.owner - 1);
  const LogHead& head = memory.heads[worker.value];
  if (held.epoch != head.epoch) return std::nullopt;
  Spill spill{serial,
              {worker, Epoch(held.epoch), Attempt(head.origin), Round(held.last), serial},
              {memory.segment(slot), held.used}};
  if (held.kind == SegmentKind::kBatches) return spill;
  const EndOfRecords end = end_of_records(memory.segment(slot), Round(held.first));
  if (end.next.value == held.first) return std::nullopt;
  spill.name.last = Round(end.next.value - 1);
  spill.name.serial = 0;
  spill.bytes = {spill.bytes.data(), end.offset};
  return spill;
}

void free_logs(LogMemory& memory, WorkerRange workers) {
  const std::span<Slot> slots = memory.used_slots();
  for (std::uint32_t index = 0; index < slots.size(); ++index) {
    const std::uint32_t owner = slots[index].owner;
    if (owner == 0 || !workers.contains(WorkerId(owner - 1))) continue;
    slots[index].serial = 0;
    memory.release(index);
  }
}

LogSegments::LogSegments(LogMemory& memory, WorkerId worker, Epoch epoch, WorkerRange readers,
                         std::function<bool(WorkerId)> is_dropped)
    : memory_(&memory),
      worker_(worker),
      epoch_(epoch),
      readers_(readers),
      is_dropped_(std::move(is_dropped)) {
  const std::span<Slot> slots = memory.used_slots();
  for (std::uint32_t index = 0; index < slots.size(); ++index) {
    Slot& slot = slots[index];
    if (slot.owner != worker.value + 1) continue;
    if (slot.serial == 0) {
      free_.push_back(index);
    } else {
      held_[slot.serial] = {index, &slot, memory.segment(index)};
    }
  }
}

LogSegments::Segment* LogSegments::open_records() {
  for (auto newest = held_.rbegin(); newest != held_.rend(); ++newest) {
    const Slot& slot = *newest->second.slot;
    if (slot.kind == SegmentKind::kRecords && slot.epoch == epoch_.value) return &newest->second;
  }
  return nullptr;
}

LogSegments::Segment& LogSegments::take(SegmentKind kind, std::uint64_t first) {
  reclaim();
  const std::uint32_t index = free_slot();
  Slot& slot = memory_->slots[index];
  std::byte* bytes = memory_->segment(index);
  if (kind == SegmentKind::kRecords) {
    std::memcpy(bytes, &first, sizeof first);
    size_word(bytes + kCacheLine) = 0;
  }
  slot.kind = kind;
  slot.epoch = epoch_.value;
  slot.first = first;
  slot.last = kind == SegmentKind::kRecords ? kNoRound : 0;
  slot.used = 0;
  slot.serial = ++memory_->counters->serials;
  return held_[slot.serial] = {index, &slot, bytes, 1};
}

std::uint32_t LogSegments::free_slot() {
  if (!free_.empty()) {
    const std::uint32_t index = free_.back();
    free_.pop_back();
    idle_ = std::min(idle_, free_.size());
    return index;
  }
  const std::uint32_t index = memory_->counters->slots++;
  if (index >= memory_->slots.size()) memory_->refuse_more();
  memory_->slots[index].owner = worker_.value + 1;
  return index;
}

// A reader pins a single round before it raises `from` past it, so `from` is read first.
LogSegments::PinnedRounds LogSegments::read_pins() const {
  PinnedRounds pinned;
  for (WorkerId reader = readers_.first; reader < readers_.end; reader = reader.next()) {
    if (is_dropped_(reader)) continue;
    const Pins& pins = memory_->pins[reader.value];
    pinned.all_in_epoch = pinned.all_in_epoch && pins.epoch == epoch_.value;
    pinned.from = std::min<std::uint64_t>(pinned.from, pins.from);
    for (const std::uint64_t round : {pins.mailbox.load(), pins.inbox.load()}) {
      if (round != kNoRound && std::ranges::count(pinned.single, round) == 0) {
        pinned.single.push_back(round);
      }
    }
  }
  return pinned;
}

// A reader that is still in an earlier epoch may be reading that epoch's segments, and will need
// all of this one's.
bool LogSegments::is_pinned(const Slot& slot, const PinnedRounds& pinned) const {
  if (slot.first == kNoRound) return false;
  if (!pinned.all_in_epoch) return true;
  if (slot.epoch != epoch_.value) return false;
  if (slot.last >= pinned.from) return true;
  const auto holds = [&](std::uint64_t round) { return slot.first <= round && round <= slot.last; };
  return slot.kind != SegmentKind::kTransient && std::ranges::any_of(pinned.single, holds);
}

bool LogSegments::is_needed_later(const Slot& slot) const {
  return slot.epoch == epoch_.value && slot.kind != SegmentKind::kTransient &&
         slot.first <= slot.last && slot.last >= keep_from_.value;
}

void LogSegments::reclaim() {
  const PinnedRounds pinned = read_pins();
  std::erase_if(held_, [&](const auto& entry) {
    const Segment& segment = entry.second;
    if (segment.users > 0 || segment.copy == Segment::Copy::kBeingWritten) return false;
    if (segment.copy == Segment::Copy::kNone && is_needed_later(*segment.slot)) return false;
    if (is_pinned(*segment.slot, pinned)) return false;
    segment.slot->serial = 0;
    free_.push_back(segment.index);
    return true;
  });
}

void LogSegments::shrink_to(std::uint64_t kept_bytes) {
  reclaim();
  const std::size_t kept = kept_bytes / memory_->segment_bytes;
  for (std::size_t at = 0; at + kept < free_.size(); ++at) memory_->release(free_[at]);
}

void LogSegments::release_idle() {
  for (const std::uint32_t index : std::span(free_).first(idle_)) memory_->release(index);
  reclaim();
  idle_ = free_.size();
}

std::vector<Spill> LogSegments::spills(std::uint64_t limit_bytes) {
  std::vector<Segment*> unsaved;
  for (auto& [serial, segment] : held_) {
    if (segment.users == 0 && segment.copy == Segment::Copy::kNone &&
        is_needed_later(*segment.slot)) {
      unsaved.push_back(&segment);
    }
  }
  std::vector<Spill> spills;
  const std::size_t kept = limit_bytes / memory_->segment_bytes;
  for (std::size_t at = 0; at + kept < unsaved.size(); ++at) {
    spills.push_back(spill_of(*memory_, unsaved[at]->index).value());
    unsaved[at]->copy = Segment::Copy::kBeingWritten;
    ++spilling_;
  }
  return spills;
}

void LogSegments::on_spilled(std::uint64_t serial) {
  held_.at(serial).copy = Segment::Copy::kSettled;
  --spilling_;
}

}  // namespace understudy::engine
