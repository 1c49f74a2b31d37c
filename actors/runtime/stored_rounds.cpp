#include "actors/runtime/stored_rounds.hpp"

#include <fmt/format.h>

#include "actors/protocol/log_reader.hpp"
#include "actors/runtime/host_log.hpp"
#include "persistence/release_1_log.hpp"
#include "persistence/segment_files.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

/// What the worker sends goes nowhere, and what it logs is shown.
class UnsentRounds : public StoredRounds {
 public:
  explicit UnsentRounds(const ReplayPlan& plan)
      : plan_(plan),
        header_(plan.kept.point.header),
        round_(header_.round),
        journal_(plan.kept.point.workers[plan.worker.value].recorded, round_) {}

  Room allocate(std::size_t bytes, bool /*transient*/) final {
    Payload payload = Payload::allocate(bytes);
    const Room room{payload.writable_bytes()};
    rooms_.emplace(room.bytes.data(), std::move(payload));
    return room;
  }
  void shrink(Room& room, std::size_t bytes) final { room.bytes = room.bytes.first(bytes); }
  void begin_collective() final {}
  RoundJournal& journal() final { return journal_; }
  const RoundHeader& header() const final { return header_; }

  Gathered& pass(const Share& share) final {
    for (const std::string& note : journal_.end_round().value_or(Journal()).notes) {
      plan_.inform(fmt::format("superstep {}: {}", header_.superstep, note));
    }
    if (round_ >= plan_.kept.point.last && is_boundary(share.call)) throw End{};
    gathered_.mailbox.clear();
    const std::optional<RoundHeader> next = read(share);
    for (const OutgoingBatch& batch : share.batches) rooms_.erase(batch.room.bytes.data());
    round_ = round_.next();
    if (next) header_ = *next;
    return gathered_;
  }

 protected:
  /// Fills `gathered`, and returns the next header after a boundary.
  virtual std::optional<RoundHeader> read(const Share& share) = 0;

  [[noreturn]] void lack_log() const {
    if (round_ >= plan_.kept.point.last) throw End{};
    throw InputError(fmt::format("the log of worker {} lacks the messages that it received {}",
                                 plan_.worker.value, describe(place_at(header_))));
  }

  const ReplayPlan& plan() const { return plan_; }
  Round round() const { return round_; }
  Gathered& gathered() { return gathered_; }

 private:
  const ReplayPlan& plan_;
  RoundHeader header_;
  Round round_;
  RoundJournal journal_;
  Gathered gathered_;
  std::map<const std::byte*, Payload> rooms_;
};

class LoggedRounds final : public UnsentRounds {
 public:
  explicit LoggedRounds(const ReplayPlan& plan)
      : UnsentRounds(plan),
        files_(plan.store),
        memory_(static_cast<std::uint32_t>(plan.kept.point.workers.size()),
                HostLog::Reach::kThisProcess) {
    const Epoch epoch = plan.kept.point.epoch;
    for (WorkerId worker; worker.value < memory_.heads.size(); worker = worker.next()) {
      // The newest of each worker's logs, with nothing in memory.
      LogHead& head = memory_.heads[worker.value];
      SegmentName newest;
      for (const SegmentName& name : files_.list(worker, epoch)) {
        newest = std::max(newest, name);
      }
      head.origin = newest.origin.value;
      ends_.push_back(newest.last.next());
      head.newest_segment = kNoRound;
      head.epoch = epoch.value;
      readers_.emplace_back(memory_, files_, worker, epoch);
    }
  }

 private:
  std::optional<RoundHeader> read(const Share& share) override {
    Gathered& result = gathered();
    const bool compares = !std::exchange(result.skipped, share.transient);
    result.senders.clear();
    result.records.clear();
    for (WorkerId sender; sender.value < readers_.size(); sender = sender.next()) {
      if (is_among_peers(share.call) && sender != plan().worker &&
          !std::ranges::binary_search(share.peers, static_cast<int>(sender.value))) {
        continue;
      }
      read_from(sender, share);
    }
    if (compares && readers_[plan().worker.value].digest() != share.digest()) warn_of_difference();
    if (!is_boundary(share.call)) return std::nullopt;
    return header_after(header(), round().next(), result.records);
  }

  void read_from(WorkerId sender, const Share& share) {
    LogReader& reader = readers_[sender.value];
    if (reader.find(round(), false) != LogReader::Found::kYes) {
      if (plan().kept.point.workers[sender.value].dropped) return;
      if (ends_[sender.value] > Round(1) && round() >= ends_[sender.value]) throw End{};
      lack_log();
    }
    if (const Call& logged = reader.record().head().call; logged != share.call) {
      throw FatalError(
          describe_mismatch(header().superstep, plan().worker, share.call, sender, logged));
    }
    gathered().senders.push_back(sender);
    gathered().records.push_back(reader.record());
    Batches batches;
    if (!share.transient && !reader.read_batches(plan().worker, false, batches)) lack_log();
    if (!batches.empty()) gathered().mailbox[sender] = std::move(batches);
  }

  void warn_of_difference() {
    if (std::exchange(differed_, true)) return;
    plan().inform(fmt::format("warning: superstep {} sent other messages or aggregates in the run",
                              header().superstep));
  }

  SegmentFiles files_;
  HostLog memory_;
  std::vector<LogReader> readers_;
  std::vector<Round> ends_;  ///< By worker: the round after its last stored one.
  bool differed_ = false;
};

/// Release 1.0 logged what each worker received from others, and its root kept every header.
class Release1Rounds final : public UnsentRounds {
 public:
  explicit Release1Rounds(const ReplayPlan& plan)
      : UnsentRounds(plan), log_(plan.store, plan.worker, plan.kept.point.epoch) {}

 private:
  std::optional<RoundHeader> read(const Share& share) override {
    const std::vector<Release1Round>& rounds = plan().kept.release_1_rounds;
    const std::size_t next = round().value + 1 - rounds.front().header.round.value;
    if (next >= rounds.size()) throw End{};
    if (!is_boundary(share.call) && share.call.kind != Call::Kind::kRelay) {
      throw InputError("this build calls collectives, which the run's build did not have");
    }
    Mailbox& mailbox = gathered().mailbox;
    if (rounds[next].receivers.contains(plan().worker)) {
      std::optional<Mailbox> logged = log_.read(round().next());
      if (!logged) lack_log();
      mailbox = std::move(*logged);
    }
    for (const OutgoingBatch& batch : share.batches) {
      if (batch.to != BatchEntry::kEveryone) continue;
      mailbox[plan().worker].push_back({batch.channel, Payload::copy_of(batch.room.bytes)});
    }
    return is_boundary(share.call) ? std::optional(rounds[next].header) : std::nullopt;
  }

  Release1Log log_;
};

}  // namespace

std::unique_ptr<StoredRounds> stored_rounds(const ReplayPlan& plan) {
  if (plan.kept.release_1_rounds.empty()) return std::make_unique<LoggedRounds>(plan);
  return std::make_unique<Release1Rounds>(plan);
}

}  // namespace understudy::engine
