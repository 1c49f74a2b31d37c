#include "actors/protocol/forwarded_heads.hpp"

#include <algorithm>

namespace understudy::engine {

ForwardedHeads::ForwardedHeads(LogMemory& memory, WorkerId self, Epoch epoch, WorkerRange local,
                               bool shares)
    : memory_(&memory),
      self_(self),
      epoch_(epoch),
      local_(local),
      shared_(shares && local.size() > 1) {}

// A forwarder that reaches a barrier has passed the one before, so every worker has read the
// barrier before that, whose place this takes.
bool ForwardedHeads::post(Address sender, Round round, const ReceivedRecord& record) {
  if (!shared_) return false;
  const auto age_of = [&](const PostedHead& place) {
    return place.epoch == epoch_.value ? place.after_round.load() : 0;
  };
  auto& [first, second] = memory_->posted_heads[sender.worker.value];
  if (std::max(age_of(first), age_of(second)) > round.value) return false;
  PostedHead& place = age_of(first) <= age_of(second) ? first : second;

  place.after_round.exchange(0);
  place.epoch = epoch_.value;
  place.attempt = sender.attempt.value;
  for (WorkerId worker = local_.first; worker < local_.end; worker = worker.next()) {
    place.receivers[worker.value] = has_bit(record.receivers, worker);
  }
  place.head_bytes = record.head.size() <= place.head.size() ? record.head.size() : 0;
  std::ranges::copy(record.head.bytes().first(place.head_bytes), place.head.begin());
  place.after_round = round.value + 1;
  return true;
}

ForwardedHeads::Posted ForwardedHeads::read(WorkerId sender, Round round) const {
  using State = Posted::State;
  Posted posted;
  for (PostedHead& place : memory_->posted_heads[sender.value]) {
    const std::uint64_t after_round = place.after_round;
    if (place.epoch != epoch_.value || after_round <= round.value) continue;
    posted.state = State::kOverwritten;
    if (after_round != round.value + 1) continue;
    Posted copy{place.receivers[self_.value] ? State::kComesDirectly : State::kComplete,
                Attempt(place.attempt),
                Payload::copy_of(std::span(place.head).first(place.head_bytes))};
    if (place.after_round.fetch_add(0) == after_round && place.epoch == epoch_.value) return copy;
  }
  return posted;
}

}  // namespace understudy::engine
