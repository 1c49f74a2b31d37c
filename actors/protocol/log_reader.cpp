#include "actors/protocol/log_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace understudy::engine {
namespace {

// A load could move ahead of the reads that it is to validate, but a read-modify-write cannot.
bool still_holds(Slot& slot, std::uint64_t serial) { return slot.serial.fetch_add(0) == serial; }

}  // namespace

LogReader::Found LogReader::find(Round round, bool pinned) {
  if (!pinned && head().epoch == epoch_.value && round.value < head().lost_before) {
    return Found::kGone;
  }
  for (;;) {
    if (!cursor_ || round < cursor_->round) {
      if (const Found found = seek(round); found != Found::kYes) return found;
    }
    Cursor& cursor = *cursor_;
    if (cursor.round < round && cursor.size != 0) {
      cursor.offset += std::exchange(cursor.size, 0);
      cursor.round = cursor.round.next();
    }
    std::byte* place = cursor.segment.data() + cursor.offset;
    const std::uint32_t size =
        cursor.offset < cursor.segment.size() ? size_word(place) : RecordHead::kEndOfSegment;
    const bool reused = cursor.slot != nullptr && cursor.slot->serial != cursor.serial;
    if (reused || size == RecordHead::kEndOfSegment) {
      cursor_.reset();
    } else if (size == 0) {
      return Found::kNotYet;
    } else if (cursor.round < round) {
      cursor.size = size;
    } else if (take(place, size, pinned)) {
      cursor.size = size;
      return Found::kYes;
    }
  }
}

bool LogReader::take(std::byte* record, std::uint32_t size, bool pinned) {
  if (pinned || cursor_->slot == nullptr) {
    record_ = Record(record);
    return true;
  }
  copy_ = Payload::copy_of({record, size});
  record_ = Record(copy_.bytes().data());
  return still_holds(*cursor_->slot, cursor_->serial);
}

LogReader::Found LogReader::seek(Round round) {
  cursor_.reset();
  if (head().epoch != epoch_.value) return Found::kNotYet;
  // It is read first, so that a segment that is opened during the search is not taken for gone.
  const bool is_new = round.value >= head().newest_segment;
  const std::span<Slot> slots = memory_->used_slots();
  for (std::size_t tried = 0, likely = head().newest_slot; tried < slots.size(); ++tried) {
    const auto index = static_cast<std::uint32_t>((likely + tried) % slots.size());
    Slot& slot = slots[index];
    const std::uint64_t serial = slot.serial;
    if (serial == 0 || slot.owner != worker_.value + 1) continue;
    const Round first(slot.first);
    if (slot.kind == SegmentKind::kRecords && slot.epoch == epoch_.value && first <= round &&
        round.value <= slot.last) {
      cursor_ = {{memory_->segment(index), memory_->segment_bytes}, &slot, serial, first};
      return Found::kYes;
    }
  }
  if (is_new) return Found::kNotYet;
  std::optional<Payload> stored = read_stored(0, round);
  if (!stored || stored->size() < kCacheLine) return Found::kGone;
  stored_records_ = std::move(*stored);
  Round first;
  std::memcpy(&first.value, stored_records_.bytes().data(), sizeof first.value);
  if (round < first) return Found::kGone;
  cursor_ = {stored_records_.writable_bytes(), nullptr, 0, first};
  return Found::kYes;
}

// The list is sorted by round, so the first match is the segment that holds `round`.
std::optional<Payload> LogReader::read_stored(std::uint64_t serial, Round round) {
  const auto matches = [&](const SegmentName& name) {
    return name.origin.value == head().origin && name.serial == serial && round <= name.last;
  };
  auto found = std::ranges::find_if(listed_, matches);
  if (found == listed_.end() || serial == 0) {
    listed_ = store_->list(worker_, epoch_);
    std::ranges::sort(listed_);
    found = std::ranges::find_if(listed_, matches);
  }
  return found == listed_.end() ? std::nullopt : store_->read(*found);
}

std::optional<Payload> LogReader::batch(const BatchEntry& entry, bool pinned) {
  if (entry.size == 0) return Payload();
  if (entry.slot < memory_->slots.size() && memory_->slots[entry.slot].serial == entry.serial) {
    const std::span bytes(memory_->segment(entry.slot) + entry.offset, entry.size);
    if (pinned) return Payload::view_of(bytes);
    Payload copy = Payload::copy_of(bytes);
    if (still_holds(memory_->slots[entry.slot], entry.serial)) return copy;
  }
  if (stored_serial_ != entry.serial) {
    std::optional<Payload> stored = read_stored(entry.serial, Round());
    if (!stored) return std::nullopt;
    stored_batches_ = std::move(*stored);
    stored_serial_ = entry.serial;
  }
  if (std::size_t{entry.offset} + entry.size > stored_batches_.size()) return std::nullopt;
  return Payload::copy_of(stored_batches_.bytes().subspan(entry.offset, entry.size));
}

bool LogReader::read_batches(WorkerId receiver, bool pinned, Batches& batches) {
  for (const BatchEntry& entry : record_.entries_for(receiver)) {
    std::optional<Payload> payload = batch(entry, pinned);
    if (!payload) return false;
    batches.push_back({entry.channel, std::move(*payload)});
  }
  return true;
}

std::optional<std::uint64_t> LogReader::digest() {
  const RecordHead& found = record_.head();
  if (found.digest != 0) return found.digest;
  RecordDigest digest(found.call, found.flags, record_.value(), record_.peers());
  // In the order of their segments, so that each is read from the store once.
  std::vector<BatchEntry> entries(record_.entries().begin(), record_.entries().end());
  std::ranges::sort(entries, {}, &BatchEntry::serial);
  for (const BatchEntry& entry : entries) {
    const std::optional<Payload> payload = batch(entry, false);
    if (!payload) return std::nullopt;
    digest.add(entry, payload->bytes());
  }
  return digest.value();
}

}  // namespace understudy::engine
