#include "actors/protocol/barrier.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"

namespace understudy::engine {
namespace {

// SplitMix64's finaliser. The results are summed or XORed, so each must depend on all of its input.
constexpr std::uint64_t scramble(std::uint64_t digest, std::uint64_t salt) {
  std::uint64_t bits = digest + (salt + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

std::uint64_t transfer_hash(Record record, Round round, WorkerId from, WorkerId to) {
  return scramble(scramble(record.head().digest, round.value),
                  std::uint64_t{from.value} << 32U | to.value);
}

bool names(std::span<const int> peers, WorkerId worker) {
  return std::ranges::binary_search(peers, static_cast<int>(worker.value));
}

}  // namespace

Barrier::Barrier(LogMemory& memory, SegmentStore& store, WorkerId self, Epoch epoch,
                 WorkerRange local, bool forwards, const AttemptTable& attempts, Incoming& incoming,
                 std::uint64_t view)
    : self_(self),
      local_(local),
      attempts_(&attempts),
      incoming_(&incoming),
      forwarded_(memory, self, epoch, local, forwards),
      view_(view),
      by_sender_(attempts.size()),
      batches_(attempts.size()) {
  readers_.reserve(local.size());
  for (WorkerId worker = local.first; worker < local.end; worker = worker.next()) {
    readers_.emplace_back(memory, store, worker, epoch);
  }
}

void Barrier::begin(const Wanted& wanted) {
  wanted_ = wanted;
  peers_.assign(wanted.peers.begin(), wanted.peers.end());
  missing_.clear();
  if (wanted.with_everyone) {
    for (WorkerId worker; worker.value < by_sender_.size(); worker = worker.next()) {
      missing_.push_back(worker);
    }
  } else {
    for (const int peer : peers_) missing_.emplace_back(peer);
    missing_.insert(std::ranges::lower_bound(missing_, self_), self_);
  }
  gathered_.senders = missing_;
  gathered_.mailbox.clear();
  gathered_.skipped = wanted.skips_batches;
  remote_heads_.clear();
}

bool Barrier::gather() {
  if (failure_) return true;
  std::erase_if(missing_, [this](WorkerId sender) { return take(sender); });
  if (missing_.empty() && !failure_) conclude();
  return missing_.empty() || failure_;
}

// A dropped worker's log is final, and it takes part in the rounds that are in it.
bool Barrier::take(WorkerId sender) {
  by_sender_[sender.value] = {};
  return (local_.contains(sender) ? take_local(sender) : take_remote(sender)) || is_dropped(sender);
}

bool Barrier::take_local(WorkerId sender) {
  LogReader& reader = reader_of(sender);
  const LogReader::Found found = reader.find(wanted_.round, wanted_.pinned);
  if (found == LogReader::Found::kGone) lose(sender);
  if (found != LogReader::Found::kYes || !accept(sender, reader.record())) return false;
  if (reader.record().head().entries == 0 || wanted_.skips_batches) return true;
  Batches& batches = batches_[sender.value];
  if (!reader.read_batches(self_, wanted_.pinned, batches)) lose(sender);
  if (!batches.empty()) ++senders_of_batches_;
  return true;
}

bool Barrier::take_remote(WorkerId sender) {
  using State = ForwardedHeads::Posted::State;
  if (is_dropped(sender)) return false;
  const Address address{sender, (*attempts_)[sender.value]};
  const WorkerId forwarder = wanted_.with_everyone ? forwarded_.forwarder_of(sender) : self_;
  if (std::optional<ReceivedRecord> received = incoming_->take(sender, wanted_.round)) {
    if (wanted_.with_everyone && forwarder == self_) {
      posted_ = forwarded_.post(address, wanted_.round, *received) || posted_;
    }
    if (!received->batches.empty()) ++senders_of_batches_;
    batches_[sender.value] = std::move(received->batches);
    return accept_remote(sender, std::move(received->head));
  }
  bool pushed = true;
  if (forwarder != self_) {
    ForwardedHeads::Posted posted = forwarded_.read(sender, wanted_.round);
    if (posted.state == State::kComplete) return accept_remote(sender, std::move(posted.head));
    if (posted.state == State::kNotYet && !is_dropped(forwarder)) return false;
    // A later attempt of the sender may have no batch for this worker.
    pushed = posted.state == State::kComesDirectly && posted.attempt >= address.attempt;
  }
  incoming_->expect(sender, wanted_.round, pushed);
  return false;
}

bool Barrier::accept_remote(WorkerId sender, Payload head) {
  const Record record(head.bytes().data());
  invariant(head.size() >= sizeof(RecordHead) && head.size() == record.without_entries().size(),
            "a delivered record is whole");
  remote_heads_.push_back(std::move(head));
  return accept(sender, record);
}

WorkerId Barrier::announcer_of(WorkerId sender) const {
  if (local_.contains(sender)) return sender;
  return wanted_.with_everyone ? forwarded_.forwarder_of(sender) : self_;
}

void Barrier::ask_again() {
  const auto remote =
      std::ranges::find_if_not(missing_, [&](WorkerId peer) { return local_.contains(peer); });
  if (remote == missing_.end()) return;
  incoming_->resync(*remote);
  incoming_->expect(*remote, wanted_.round, false);
}

bool Barrier::accept(WorkerId sender, Record record) {
  const auto name = [](WorkerId worker) { return "worker " + std::to_string(worker.value); };
  if (record.head().view != view_) {
    fail(RollbackNeeded::Reason::kNotDeterministic,
         "before superstep " + std::to_string(wanted_.superstep) +
             " it read other messages or aggregates than " + name(sender));
  } else if (record.head().call != wanted_.call) {
    fail(RollbackNeeded::Reason::kMismatch,
         describe_mismatch(wanted_.superstep, self_, wanted_.call, sender, record.head().call));
  } else if (sender != self_ && names(peers_, sender) != names(record.peers(), self_)) {
    const auto [naming, named] =
        names(peers_, sender) ? std::pair(self_, sender) : std::pair(sender, self_);
    fail(RollbackNeeded::Reason::kMismatch,
         "in superstep " + std::to_string(wanted_.superstep) + ", " + name(naming) + " has " +
             name(named) + " among its peers, but " + name(named) + " does not have " +
             name(naming) + ". Peers must name each other");
  }
  by_sender_[sender.value] = record;
  return !failure_;
}

void Barrier::on_gone(WorkerId peer, Round round) {
  if (round == wanted_.round && std::ranges::binary_search(missing_, peer)) lose(peer);
}

void Barrier::lose(WorkerId sender) {
  fail(RollbackNeeded::Reason::kRecordLost,
       "what worker " + std::to_string(sender.value) + " sent in superstep " +
           std::to_string(wanted_.superstep) + " is no longer in its log");
}

void Barrier::fail(RollbackNeeded::Reason reason, std::string detail) {
  if (!failure_) failure_ = {reason, std::move(detail)};
}

void Barrier::fill_mailbox() {
  gathered_.mailbox.reserve(std::exchange(senders_of_batches_, 0) + 1);  // One more for its own.
  for (const WorkerId sender : gathered_.senders) {
    Batches& batches = batches_[sender.value];
    if (batches.empty()) continue;
    gathered_.mailbox.emplace_hint(gathered_.mailbox.end(), sender, std::move(batches));
    batches_[sender.value].clear();
  }
}

void Barrier::conclude() {
  if (senders_of_batches_ != 0) fill_mailbox();
  std::erase_if(gathered_.senders, [&](WorkerId sender) { return !by_sender_[sender.value]; });
  gathered_.records.clear();
  for (const WorkerId sender : gathered_.senders) {
    gathered_.records.push_back(by_sender_[sender.value]);
  }

  if (!wanted_.with_everyone) {
    for (const WorkerId peer : gathered_.senders) {
      balance_ ^= transfer_hash(by_sender_[peer.value], wanted_.round, peer, self_) ^
                  transfer_hash(by_sender_[self_.value], wanted_.round, self_, peer);
    }
    return;
  }
  std::uint64_t all_balances = 0;
  view_ = balance_ = 0;
  for (const WorkerId sender : gathered_.senders) {
    const RecordHead& head = by_sender_[sender.value].head();
    view_ += scramble(head.digest, sender.value);
    all_balances ^= head.balance;
  }
  if (all_balances != 0 && gathered_.senders.size() == by_sender_.size()) {
    fail(RollbackNeeded::Reason::kNotDeterministic,
         "in superstep " + std::to_string(wanted_.superstep) +
             " a worker read other messages than a replay of their sender gave");
  }
}

}  // namespace understudy::engine
