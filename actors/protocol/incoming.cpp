#include "actors/protocol/incoming.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"

namespace understudy::engine {

Incoming::Pieces& Incoming::pieces_of(WorkerId peer, Round round) {
  return gathered_[round].try_emplace(peer, Pieces{.asked_until = window_}).first->second;
}

void Incoming::on_delivery(WorkerId peer, Round round, Delivery delivery) {
  if (round < first_) return;
  Pieces& pieces = pieces_of(peer, round);
  const std::uint32_t all = delivery.pieces;
  const std::uint32_t number = delivery.piece;
  pieces.by_number.emplace(number, std::move(delivery));
  while (pieces.by_number.contains(pieces.without_gap)) ++pieces.without_gap;
  const std::uint32_t wanted = std::min(all, pieces.without_gap + window_);
  if (wanted <= pieces.asked_until) return;
  ask_(peer, round, {pieces.asked_until, wanted - pieces.asked_until, peers_[peer].token});
  pieces.asked_until = wanted;
}

void Incoming::on_pending(WorkerId peer, Pending pending) {
  Peer& known = peers_[peer];
  if (pending.token == known.token) known.asking = false;
}

void Incoming::discard(WorkerId peer) {
  for (auto& [round, senders] : gathered_) senders.erase(peer);
}

void Incoming::resync(WorkerId peer) { peers_[peer] = {.token = peers_[peer].token + 1}; }

void Incoming::expect(WorkerId peer, Round round, bool pushed) {
  Peer& known = peers_[peer];
  if ((pushed && !known.asking) || std::exchange(known.asked, round) == round) return;
  Pieces& pieces = pieces_of(peer, round);
  ask_(peer, round, {pieces.without_gap, window_, known.token});
  pieces.asked_until = pieces.without_gap + window_;
}

std::optional<ReceivedRecord> Incoming::take(WorkerId peer, Round round) {
  const auto senders = gathered_.find(round);
  if (senders == gathered_.end() || !senders->second.contains(peer)) return std::nullopt;
  Pieces& pieces = senders->second.at(peer);
  if (pieces.without_gap == 0) return std::nullopt;
  Delivery& first = pieces.by_number.at(0);
  const std::uint32_t all = first.pieces;
  if (pieces.without_gap < all) return std::nullopt;
  ReceivedRecord record{std::move(first.head), std::move(first.receivers)};
  for (auto& [number, piece] : pieces.by_number) {
    invariant(piece.pieces == all, "the pieces of a record come from one attempt");
    std::ranges::move(piece.batches, std::back_inserter(record.batches));
  }
  return record;
}

void Incoming::drop_before(Round round) {
  first_ = round;
  gathered_.erase(gathered_.begin(), gathered_.lower_bound(round));
}

}  // namespace understudy::engine
