#include "actors/protocol/incoming.hpp"

#include <utility>

#include "actors/protocol/credit.hpp"
#include "base/invariant.hpp"

namespace understudy::engine {

Incoming::Incoming(Round first, Round resync_through, std::uint64_t credit_bytes,
                   SendPeerMessage send)
    : credit_bytes_(credit_bytes),
      send_(std::move(send)),
      open_(first),
      resync_all_through_(resync_through) {}

void Incoming::on_delivery(WorkerId peer, Round mailbox, Delivery delivery) {
  if (mailbox < open_) return;
  Stream& stream = gathered_[mailbox][peer];
  if (delivery.sequence < stream.batches.size()) return;
  stream.out_of_order.emplace(delivery.sequence, std::move(delivery.batch));
  while (auto next =
             stream.out_of_order.extract(static_cast<std::uint32_t>(stream.batches.size()))) {
    stream.unreceipted_bytes += credit_for(next.mapped());
    stream.batches.push_back(std::move(next.mapped()));
  }
  const auto awaited = awaited_.find(peer);
  if (awaited != awaited_.end() && !lacks(peer, awaited->second)) awaited_.erase(awaited);
  if (stream.unreceipted_bytes >= credit_bytes_ / 2) {
    stream.unreceipted_bytes = 0;
    send_(peer, mailbox, Receipt{static_cast<std::uint32_t>(stream.batches.size())});
  }
}

void Incoming::put(WorkerId sender, Round mailbox, std::vector<Batch> batches) {
  gathered_[mailbox][sender] = Stream{std::move(batches)};
  awaited_.clear();
}

void Incoming::discard(WorkerId peer) {
  for (auto& [mailbox, streams] : gathered_) streams.erase(peer);
  awaited_.clear();
}

void Incoming::resync(WorkerId peer, Round resync_through) {
  resync_through_[peer] = resync_through;
  awaited_.clear();
  if (const auto streams = gathered_.find(open_); streams != gathered_.end()) {
    streams->second[peer].requested = false;
  }
}

bool Incoming::lacks(WorkerId sender, std::uint32_t count) const {
  const auto streams = gathered_.find(open_);
  if (streams == gathered_.end()) return count > 0;
  const auto stream = streams->second.find(sender);
  return (stream == streams->second.end() ? 0 : stream->second.batches.size()) < count;
}

std::optional<Mailbox> Incoming::seal(const BatchCounts& expected) {
  awaited_.clear();
  for (const auto& [sender, count] : expected) {
    if (!lacks(sender, count)) continue;
    awaited_.emplace_hint(awaited_.end(), sender, count);
    request(sender);
  }
  if (awaits_batches()) return std::nullopt;

  Mailbox mailbox;
  for (const auto& [sender, count] : expected) {
    std::vector<Batch>& batches = gathered_[open_][sender].batches;
    invariant(batches.size() == count, "no sender delivers more batches than it reported");
    mailbox.emplace(sender, std::move(batches));
  }
  gathered_.erase(open_);
  open_ = open_.next();
  return mailbox;
}

void Incoming::request(WorkerId peer) {
  const auto resync = resync_through_.find(peer);
  if (open_ > (resync == resync_through_.end() ? resync_all_through_ : resync->second)) return;
  Stream& stream = gathered_[open_][peer];
  if (std::exchange(stream.requested, true)) return;
  stream.unreceipted_bytes = 0;
  send_(peer, open_, Request{static_cast<std::uint32_t>(stream.batches.size())});
}

}  // namespace understudy::engine
