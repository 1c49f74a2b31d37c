#include "actors/protocol/worker_protocol.hpp"

#include <algorithm>

#include "base/invariant.hpp"
#include "base/overloaded.hpp"

namespace understudy::engine {
namespace {

using Reason = RollbackNeeded::Reason;

const Start& start_of(const WorkerCommand& command) { return std::get<Start>(command.body); }
Round first_round(const WorkerCommand& command) {
  return start_of(command).releases.front().header.round;
}

}  // namespace

WorkerProtocol::WorkerProtocol(const WorkerCommand& start, WorkerOptions options)
    : self_(start.to),
      epoch_(start_of(start).epoch),
      options_(options),
      attempt_table_(*start.attempt_table),
      newest_(start_of(start).releases.back().header.round),
      logged_through_(newest_),
      incoming_(first_round(start), newest_.next(), options.credit_bytes, message_sender()),
      outgoing_(first_round(start).next(), options.credit_bytes, message_sender()) {
  for (const Release& release : start_of(start).releases) accept(release);
  if (first_round(start) != Round(0)) {
    stage_ = Stage::kRestoring;
    actions_.emplace_back(task::Restore{first_round(start), start_of(start).checkpoint});
  }
  advance();
}

void WorkerProtocol::on_command(const WorkerCommand& command) {
  for (std::uint32_t peer = 0; peer < attempt_table_.size(); ++peer) {
    learn(WorkerId(peer), (*command.attempt_table)[peer]);
  }
  const auto* release = std::get_if<Release>(&command.body);
  if (release != nullptr && release->header.round > newest_) {
    accept(*release);
    // Not earlier, since neighbours that moved with this worker need everything that it replays.
    if (retains_for_others()) outgoing_.drop_before(newest_, *options_.neighbours);
  }
  advance();
}

void WorkerProtocol::on_peer_message(PeerMessage peer_message) {
  if (peer_message.epoch != epoch_) return;
  const WorkerId peer = peer_message.from.worker;
  learn(peer, peer_message.from.attempt);
  if (peer_message.from.attempt == attempt_table_[peer.value]) {
    const Round mailbox = peer_message.mailbox;
    std::visit(Overloaded{
                   [&](Delivery& body) { incoming_.on_delivery(peer, mailbox, std::move(body)); },
                   [&](Receipt body) { outgoing_.on_receipt(peer, mailbox, body); },
                   [&](Request body) { outgoing_.on_request(peer, mailbox, body); },
                   [&](Gone) { on_gone(peer, mailbox); },
               },
               peer_message.body);
  }
  // `advance` scans every sender, so calling it for each message would cost O(workers^3).
  if (!incoming_.awaits_batches()) advance();
}

void WorkerProtocol::on_peer_link(WorkerId peer) {
  resync(peer);
  advance();
}

void WorkerProtocol::on_coordinator_link() {
  for (const auto& [kind, send_status] : last_statuses_) actions_.emplace_back(send_status);
}

void WorkerProtocol::on_restored(Mailbox mailbox) {
  // The checkpoint holds this mailbox, so no sender is waited for.
  incoming_.seal({});
  run(std::move(mailbox), true);
}

void WorkerProtocol::on_log_read(std::optional<Mailbox> mailbox) {
  if (stage_ == Stage::kGivenUp) return;
  stage_ = Stage::kGathering;
  if (!mailbox) {
    advance();
    return;
  }
  const Round round = incoming_.open();
  for (auto& [sender, batches] : *mailbox) incoming_.put(sender, round, std::move(batches));
  std::optional<Mailbox> sealed = incoming_.seal(releases_.at(round).expected);
  invariant(sealed.has_value(), "a logged mailbox holds every batch of its release");
  run(std::move(*sealed), true);
}

void WorkerProtocol::on_computed(Outbox outbox, RoundSummary summary) {
  const Round round = running_.header.round;
  if (running_.digest && running_.digest != summary.digest) {
    give_up(Reason::kNotDeterministic,
            "its replay of superstep " + std::to_string(running_.header.superstep) +
                " gave other messages or aggregates than the first time");
    return;
  }
  running_.computing = false;
  running_.arrival.summary = std::move(summary);
  std::erase_if(outbox,
                [&](const auto& entry) { return attempt_table_[entry.first.value] == kDropped; });
  for (const auto& [receiver, batches] : outbox) {
    running_.arrival.sent[receiver] = static_cast<std::uint32_t>(batches.size());
    if (!retains_for_others() || options_.neighbours->contains(receiver)) continue;
    running_.retained_bytes += retained_bytes_of(batches);
  }
  if (auto own = outbox.extract(self_.worker)) {
    incoming_.put(self_.worker, round.next(), std::move(own.mapped()));
  }
  outgoing_.retain(round.next(), std::move(outbox), round == newest_);
  arrive_if_done();
}

void WorkerProtocol::on_logged(std::uint64_t bytes, std::optional<Error> error) {
  running_.logging = false;
  running_.arrival.logged_bytes = bytes;
  running_.arrival.log_error = std::move(error);
  logged_bytes_ += bytes;
  arrive_if_done();
}

void WorkerProtocol::on_checkpoint_written(CheckpointWritten written) {
  send_status(std::move(written));
}

void WorkerProtocol::give_up(Reason reason, std::string detail) {
  stage_ = Stage::kGivenUp;
  send_status(RollbackNeeded{reason, std::move(detail)});
}

SendPeerMessage WorkerProtocol::message_sender() {
  return [this](WorkerId peer, Round mailbox, decltype(PeerMessage::body) body) {
    const Address to{peer, attempt_table_[peer.value]};
    actions_.emplace_back(PeerMessage{epoch_, self_, to, mailbox, std::move(body)});
  };
}

void WorkerProtocol::accept(const Release& release) {
  newest_ = std::max(newest_, release.header.round);
  releases_.emplace(release.header.round, release);
  // A release says that every worker has logged the mailboxes before it.
  outgoing_.drop_before(retains_for_others() ? release.replay_from : newest_);
}

void WorkerProtocol::learn(WorkerId peer, Attempt attempt) {
  if (attempt <= attempt_table_[peer.value] || peer == self_.worker) return;
  attempt_table_[peer.value] = attempt;
  outgoing_.forget(peer);
  // Also for a dropped peer, whose valid batches may come from an attempt that was never seen here.
  incoming_.discard(peer);
  resync(peer);
}

// The coordinator is at most one round ahead of this worker, and a peer at that round sends to the
// mailbox after it.
void WorkerProtocol::resync(WorkerId peer) { incoming_.resync(peer, newest_.next().next()); }

void WorkerProtocol::on_gone(WorkerId peer, Round mailbox) {
  const auto release = releases_.find(mailbox);
  if (stage_ != Stage::kGathering || mailbox != incoming_.open() || release == releases_.end()) {
    return;
  }
  if (!incoming_.lacks(peer, release->second.expected.at(peer))) return;
  give_up(Reason::kBatchLost, "the messages that worker " + std::to_string(peer.value) +
                                  " sent it for superstep " +
                                  std::to_string(release->second.header.superstep) +
                                  " are neither in its log nor with their sender");
}

void WorkerProtocol::advance() {
  const Round round = incoming_.open();
  const auto found = releases_.find(round);
  if (stage_ != Stage::kGathering || found == releases_.end()) return;
  const Release& release = found->second;

  if (round <= logged_through_ && last_log_read_ != round && expects_peers(release)) {
    stage_ = Stage::kReadingLog;
    last_log_read_ = round;
    actions_.emplace_back(task::ReadLog{round});
    return;
  }
  for (const auto& [sender, count] : release.expected) {
    if (attempt_table_[sender.value] == kDropped) on_gone(sender, round);
  }
  if (stage_ == Stage::kGivenUp) return;
  if (std::optional<Mailbox> mailbox = incoming_.seal(release.expected)) {
    run(std::move(*mailbox), false);
  }
}

bool WorkerProtocol::expects_peers(const Release& release) const {
  return release.expected.size() > release.expected.count(self_.worker);
}

void WorkerProtocol::run(Mailbox mailbox, bool logged) {
  Release release = std::move(releases_.extract(releases_.begin()).mapped());
  const Round round = release.header.round;
  invariant(round.next() == incoming_.open(), "rounds are run in the order of their sealing");
  stage_ = Stage::kRunning;
  running_ = {.header = release.header, .digest = release.digest, .arrival = {.round = round}};

  std::vector<WorkerAction> logging;
  if (options_.log && release.header.phase == Phase::kCompute && !release.stop) {
    if (std::exchange(trimmed_, release.replay_from) != release.replay_from) {
      logging.emplace_back(task::TrimLog{release.replay_from});
    }
    if (!logged && expects_peers(release)) {
      // A replay produces the worker's batches to itself again.
      Mailbox from_peers = mailbox;
      from_peers.erase(self_.worker);
      running_.logging = true;
      logging.emplace_back(task::Log{round, std::move(from_peers)});
    }
  }
  actions_.emplace_back(task::Compute{std::move(release), std::move(mailbox), round < newest_});
  std::ranges::move(logging, std::back_inserter(actions_));
}

void WorkerProtocol::arrive_if_done() {
  if (stage_ != Stage::kRunning || running_.computing || running_.logging) return;
  stage_ = Stage::kGathering;
  if (running_.header.round == newest_) {
    running_.arrival.summary.stats.logged_bytes = logged_bytes_;
    running_.arrival.logged_bytes =
        std::max(running_.arrival.logged_bytes, running_.retained_bytes);
    send_status(std::move(running_.arrival));
  }
  advance();
}

void WorkerProtocol::send_status(decltype(WorkerStatus::body) body) {
  const std::size_t kind = body.index();
  const WorkerStatus& status = last_statuses_[kind] = WorkerStatus{self_, std::move(body)};
  actions_.emplace_back(status);
}

}  // namespace understudy::engine
