#include "actors/protocol/log_writer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/invariant.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

std::uint64_t Share::digest() const {
  RecordDigest digest(call, flags, value, peers);
  for (std::uint32_t order = 0; const OutgoingBatch& batch : batches) {
    digest.add({batch.to, order++, batch.channel}, batch.room.bytes);
  }
  return digest.value();
}

LogWriter::LogWriter(LogMemory& memory, Address self, Epoch epoch, Round first, WorkerRange readers,
                     std::function<bool(WorkerId)> is_dropped)
    : memory_(&memory),
      head_(&memory.heads[self.worker.value]),
      segments_(memory, self.worker, epoch, readers, std::move(is_dropped)) {
  if (head_->epoch != epoch.value) {
    head_->epoch = 0;
    head_->origin = self.attempt.value;
    head_->newest_segment = first.value;
    head_->lost_before = 0;
    head_->epoch = epoch.value;
  }
  next_ = Round(head_->newest_segment);
  if (LogSegments::Segment* open = segments_.open_records()) {
    // A record that was only half written is not published, and so is overwritten.
    const EndOfRecords end = end_of_records(open->bytes, Round(open->slot->first));
    next_ = std::max(next_, end.next);
    if (end.next == next_) {
      records_ = {open, end.offset};
      open->users = 1;
    }
  }
  invariant(first <= next_, "a log reaches the checkpoint that its worker restores");
  if (records_.segment == nullptr || records_.segment->slot->last != kNoRound) {
    begin_segment_of_records();
  }
}

// A reader that finds the end of a segment looks for the next, so that is announced first.
void LogWriter::begin_segment_of_records() {
  head_->newest_segment = next_.value;
  if (records_.segment != nullptr) {
    records_.segment->slot->last = next_.value - 1;
    size_word(records_.segment->bytes + records_.used) = RecordHead::kEndOfSegment;
    --records_.segment->users;
    grown_ = true;
  }
  records_ = {&segments_.take(SegmentKind::kRecords, next_.value), kCacheLine};
  head_->newest_slot = records_.segment->index;
}

Room LogWriter::allocate(std::size_t bytes, bool transient) {
  if (bytes == 0) return {};
  Tail& tail = transient ? transient_ : batches_;
  // The same few bytes then serve every round, and stay in the cache.
  if (transient && tail.segment != nullptr && tail.segment->users == 1 &&
      segments_.is_unpinned(*tail.segment)) {
    tail.used = 0;
  }
  if (tail.segment == nullptr || tail.used + bytes > memory_->segment_bytes) {
    LogSegments::Segment* full = std::exchange(tail.segment, nullptr);
    if (full != nullptr) --full->users;
    tail = {&segments_.take(transient ? SegmentKind::kTransient : SegmentKind::kBatches)};
    if (full != nullptr) memory_->expect_full(tail.segment->index);
    grown_ = true;
  }
  ++tail.segment->users;
  const std::size_t offset = std::exchange(tail.used, tail.used + round_up(bytes, kCacheLine));
  return {{tail.segment->bytes + offset, bytes}, tail.segment};
}

void LogWriter::shrink(Room& room, std::size_t bytes) {
  if (room.segment != nullptr && room.segment == batches_.segment) {
    const auto offset = static_cast<std::size_t>(room.bytes.data() - room.segment->bytes);
    const bool is_last = offset + round_up(room.bytes.size(), kCacheLine) == batches_.used;
    if (is_last) batches_.used = offset + round_up(bytes, kCacheLine);
  }
  room.bytes = room.bytes.first(bytes);
}

void LogWriter::discard(const Room& room) {
  if (room.segment != nullptr) --room.segment->users;
}

BatchEntry LogWriter::enter(const OutgoingBatch& batch, std::uint32_t order) const {
  BatchEntry entry{batch.to, order, batch.channel};
  const LogSegments::Segment* segment = batch.room.segment;
  if (segment == nullptr) return entry;
  Slot& slot = *segment->slot;
  entry.size = static_cast<std::uint32_t>(batch.room.bytes.size());
  entry.slot = segment->index;
  entry.offset = static_cast<std::uint32_t>(batch.room.bytes.data() - segment->bytes);
  entry.serial = slot.serial;
  // Publishing the record makes these visible too.
  slot.last.store(next_.value, std::memory_order_relaxed);
  slot.used.store(std::max<std::uint32_t>(slot.used, entry.offset + entry.size),
                  std::memory_order_relaxed);
  if (slot.first == kNoRound) slot.first = next_.value;
  discard(batch.room);
  return entry;
}

void LogWriter::write(RecordHead head, const Share& share) {
  head.value_bytes = static_cast<std::uint32_t>(share.value.size());
  head.peers = static_cast<std::uint16_t>(share.peers.size());
  head.entries = static_cast<std::uint16_t>(share.batches.size());
  const std::size_t size = Record::size_of(head);
  // A segment also holds its first round, and the word that would publish one more record.
  if (head.entries != share.batches.size() || size + 2 * kCacheLine > memory_->segment_bytes) {
    throw FatalError(
        "a worker sent tens of gigabytes at once, which is too much. Combine messages, "
        "or spread them over more supersteps");
  }
  if (records_.used + size + kCacheLine > memory_->segment_bytes) begin_segment_of_records();

  std::byte* record = records_.segment->bytes + records_.used;
  size_word(record + size).store(0, std::memory_order_relaxed);
  const std::span entries(reinterpret_cast<BatchEntry*>(record + Record::entries_offset(head)),
                          share.batches.size());
  for (std::uint32_t order = 0; order < entries.size(); ++order) {
    entries[order] = enter(share.batches[order], order);
  }
  std::ranges::sort(entries, {},
                    [](const BatchEntry& one) { return std::pair(one.to, one.order); });
  std::ranges::copy(std::as_bytes(share.peers), record + Record::peers_offset(head));
  std::ranges::copy(share.value, record + sizeof head);
  std::ranges::copy(std::as_bytes(std::span(&head, 1)).subspan(sizeof head.size),
                    record + sizeof head.size);
  written_size_ = static_cast<std::uint32_t>(size);
}

void LogWriter::publish() {
  size_word(records_.segment->bytes + records_.used) = written_size_;
  records_.used += written_size_;
  next_ = next_.next();
}

}  // namespace understudy::engine
