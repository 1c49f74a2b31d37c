#include "actors/protocol/outgoing.hpp"

#include <algorithm>
#include <utility>

#include "actors/protocol/credit.hpp"
#include "base/invariant.hpp"

namespace understudy::engine {

// The overheads are those of the heap, of the payloads' reference counts and of the maps' nodes.
std::uint64_t retained_bytes_of(const std::vector<Batch>& batches) {
  constexpr std::uint64_t kStreamOverheadBytes = 192;
  constexpr std::uint64_t kBatchOverheadBytes = 128;
  std::uint64_t bytes = kStreamOverheadBytes + batches.capacity() * sizeof(Batch);
  for (const Batch& batch : batches) bytes += batch.payload.capacity() + kBatchOverheadBytes;
  return bytes;
}

Outgoing::Outgoing(Round first, std::uint64_t credit_bytes, SendPeerMessage send)
    : credit_bytes_(credit_bytes), send_(std::move(send)), next_(first) {}

void Outgoing::retain(Round mailbox, Outbox outbox, bool push) {
  invariant(mailbox == next_, "mailboxes are produced in order");
  next_ = mailbox.next();
  if (mailbox >= oldest_needed_) {
    while (!outbox.empty()) {
      auto entry = outbox.extract(outbox.begin());
      Stream& stream = retained_[mailbox][entry.key()];
      stream.batches = std::move(entry.mapped());
      if (push) pump(entry.key(), mailbox, stream);
    }
  }
  if (auto waiting = early_requests_.extract(mailbox)) {
    for (const auto& [peer, request] : waiting.mapped()) on_request(peer, mailbox, request);
  }
}

void Outgoing::on_receipt(WorkerId peer, Round mailbox, Receipt receipt) {
  Stream* stream = find(peer, mailbox);
  if (stream == nullptr) return;
  for (; stream->received < receipt.count; ++stream->received) {
    if (stream->received < stream->sent) {
      stream->in_flight_bytes -= credit_for(stream->batches[stream->received]);
    }
  }
  stream->sent = std::max(stream->sent, stream->received);
  pump(peer, mailbox, *stream);
}

void Outgoing::on_request(WorkerId peer, Round mailbox, Request request) {
  if (mailbox >= next_) {
    early_requests_[mailbox][peer] = request;
    return;
  }
  Stream* stream = find(peer, mailbox);
  if (stream == nullptr) {
    send_(peer, mailbox, Gone{});
    return;
  }
  // A late request must not undo a receipt, since the receiver sends none for duplicates.
  stream->received = std::max(stream->received, request.count);
  stream->sent = stream->received;
  stream->in_flight_bytes = 0;
  pump(peer, mailbox, *stream);
}

void Outgoing::forget(WorkerId peer) {
  for (auto& [mailbox, requests] : early_requests_) requests.erase(peer);
  for (auto& [mailbox, streams] : retained_) {
    if (Stream* stream = find(peer, mailbox)) *stream = Stream{std::move(stream->batches)};
  }
}

void Outgoing::drop_before(Round mailbox) {
  oldest_needed_ = mailbox;
  while (!retained_.empty() && retained_.begin()->first < mailbox) {
    const auto dropped = retained_.extract(retained_.begin());
    for (const auto& [peer, stream] : dropped.mapped()) drop(peer, dropped.key(), stream);
  }
}

void Outgoing::drop_before(Round mailbox, WorkerRange receivers) {
  for (auto next = retained_.lower_bound(std::exchange(oldest_needed_by_some_, mailbox));
       next != retained_.end() && next->first < mailbox; ++next) {
    std::erase_if(next->second, [&](const auto& entry) {
      if (receivers.contains(entry.first)) drop(entry.first, next->first, entry.second);
      return receivers.contains(entry.first);
    });
  }
}

// A peer whose log lacks this mailbox may be waiting for the rest, and will not ask again.
void Outgoing::drop(WorkerId peer, Round mailbox, const Stream& stream) {
  const bool half_sent = 0 < stream.sent && stream.sent < stream.batches.size();
  if (half_sent) send_(peer, mailbox, Gone{});
}

Outgoing::Stream* Outgoing::find(WorkerId peer, Round mailbox) {
  const auto streams = retained_.find(mailbox);
  if (streams == retained_.end()) return nullptr;
  const auto stream = streams->second.find(peer);
  return stream == streams->second.end() ? nullptr : &stream->second;
}

void Outgoing::pump(WorkerId peer, Round mailbox, Stream& stream) {
  while (stream.sent < stream.batches.size() && stream.in_flight_bytes < credit_bytes_) {
    const Batch& batch = stream.batches[stream.sent];
    stream.in_flight_bytes += credit_for(batch);
    send_(peer, mailbox, Delivery{stream.sent++, batch});
  }
}

}  // namespace understudy::engine
