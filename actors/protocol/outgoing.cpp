#include "actors/protocol/outgoing.hpp"

#include "base/invariant.hpp"

namespace understudy::engine {

LogReader& Outgoing::reader_for(WorkerId worker) {
  return readers_.try_emplace(worker, *memory_, *store_, self_.worker, epoch_).first->second;
}

void Outgoing::find_receivers(Record record) {
  const std::span<const BatchEntry> entries = record.entries();
  const bool all = record.without_entries().size() > PostedHead::kMostBytes ||
                   (!entries.empty() && entries.back().to == BatchEntry::kEveryone);
  receivers_.assign((memory_->heads.size() + 7) / 8, all ? UINT8_MAX : 0);
  if (all) return;
  for (const BatchEntry& entry : entries)
    receivers_[entry.to / 8] |= static_cast<std::uint8_t>(1U << entry.to % 8);
}

void Outgoing::push(Round round, std::span<const WorkerId> candidates,
                    const std::function<bool(WorkerId)>& wants_head) {
  LogReader& reader = reader_for(self_.worker);
  bool whole = reader.find(round, true) == LogReader::Found::kYes;
  if (whole) find_receivers(reader.record());
  for (const WorkerId peer : candidates) {
    if (!whole || (!has_bit(receivers_, peer) && !wants_head(peer))) continue;
    whole = deliver(reader, {peer, kAnyAttempt}, round, {0, window_.pieces});
  }
  invariant(whole, "a worker's newest record is in its log");
}

void Outgoing::answer(const PeerMessage& message) {
  if (message.epoch != epoch_) return;
  const auto request = std::get<Request>(message.body);
  LogReader& reader = reader_for(message.from.worker);
  const LogReader::Found found = reader.find(message.round, false);
  if (found == LogReader::Found::kYes) find_receivers(reader.record());
  if (found == LogReader::Found::kNotYet) {
    send_({epoch_, self_, message.from, message.round, Pending{request.token}});
  } else if (found == LogReader::Found::kGone ||
             !deliver(reader, message.from, message.round, request)) {
    send_({epoch_, self_, message.from, message.round, Gone{}});
  }
}

bool Outgoing::deliver(LogReader& reader, Address to, Round round, Request request) {
  const BatchEntries entries = reader.record().entries_for(to.worker);
  std::vector<std::size_t> starts{0};
  std::uint64_t bytes = 0;
  for (std::size_t at = 0; at < entries.size(); bytes += entries[at++].size) {
    if (bytes == 0 || bytes + entries[at].size <= window_.piece_bytes) continue;
    starts.push_back(at);
    bytes = 0;
  }
  const auto pieces = static_cast<std::uint32_t>(starts.size());
  starts.push_back(entries.size());

  for (std::uint32_t piece = request.first; piece < pieces && piece - request.first < request.count;
       ++piece) {
    Delivery delivery{piece, pieces};
    if (piece == 0) {
      delivery.head = Payload::copy_of(reader.record().without_entries());
      delivery.receivers = receivers_;
    }
    for (std::size_t at = starts[piece]; at < starts[piece + 1]; ++at) {
      std::optional<Payload> payload = reader.batch(entries[at], false);
      if (!payload) return false;
      delivery.batches.push_back({entries[at].channel, std::move(*payload)});
    }
    send_({epoch_, self_, to, round, std::move(delivery)});
  }
  return true;
}

}  // namespace understudy::engine
