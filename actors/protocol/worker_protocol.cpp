#include "actors/protocol/worker_protocol.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"
#include "base/overloaded.hpp"

namespace understudy::engine {
namespace {

// A checkpoint that frees the log is then a small part of what is written.
constexpr std::uint64_t kLogMemoryPerCheckpointByte = 32;
constexpr std::uint64_t kLoggedPerCheckpointByte = 4;

const Start& start_of(const WorkerCommand& command) { return std::get<Start>(command.body); }

std::uint64_t bytes_in_log(const Share& share) {
  std::uint64_t bytes = round_up(sizeof(RecordHead) + share.value.size(), kCacheLine);
  for (const OutgoingBatch& batch : share.batches) {
    bytes += sizeof(BatchEntry) + round_up(batch.room.bytes.size(), kCacheLine);
  }
  return bytes;
}

}  // namespace

WorkerProtocol::WorkerProtocol(const WorkerCommand& start, WorkerOptions options, LogMemory& memory,
                               SegmentStore& store)
    : self_(start.to),
      epoch_(start_of(start).epoch),
      options_(options),
      plan_(start_of(start).pauses),
      reports_restored_(start_of(start).reports_restored),
      attempts_(*start.attempt_table),
      header_(start_of(start).header),
      round_(header_.round),
      pins_(pin_start(memory)),
      writer_(memory, self_, epoch_, round_, options.local,
              [this](WorkerId worker) { return attempts_[worker.value] == kDropped; }),
      incoming_(options.window.pieces,
                [this](WorkerId peer, Round round, Request request) {
                  const Address to{peer, attempts_[peer.value]};
                  request.subscribes = barrier_.forwards_for(peer);
                  actions_.emplace_back(PeerMessage{epoch_, self_, to, round, request});
                }),
      outgoing_(memory, store, self_, epoch_, options.window,
                [this](PeerMessage message) { actions_.emplace_back(std::move(message)); }),
      barrier_(memory, store, self_.worker, epoch_, options.local, options.forwards, attempts_,
               incoming_, start_of(start).view),
      wanted_before_(all_local() ? 0 : attempts_.size()),
      marks_{{round_, 0}} {
  incoming_.drop_before(round_);
  apply(start_of(start).control);
}

// Within an epoch the pins of the last attempt stay, since the rounds before them may be gone.
Pins& WorkerProtocol::pin_start(LogMemory& memory) const {
  Pins& pins = memory.pins[self_.worker.value];
  if (pins.epoch == epoch_.value) return pins;
  pins.from = round_.value;
  pins.mailbox = pins.inbox = kNoRound;
  pins.epoch = epoch_.value;
  return pins;
}

void WorkerProtocol::on_command(const WorkerCommand& command) {
  for (WorkerId peer; peer.value < attempts_.size(); peer = peer.next()) {
    learn(peer, (*command.attempt_table)[peer.value]);
  }
  const auto& control = std::get<Control>(command.body);
  if (control.version > control_.version) apply(control);
}

void WorkerProtocol::apply(const Control& control) {
  const bool trims = control.replay_from > control_.replay_from;
  control_ = control;
  if (checkpoint_due()) marks_.emplace(round_, published_bytes_);
  if (!trims) return;
  writer_.segments().keep_from(control.replay_from);
  writer_.segments().release_idle();
  if (!options_.log) return;
  actions_.emplace_back(TrimLog{control.replay_from});
  while (marks_.size() > 1 && std::next(marks_.begin())->first <= control.replay_from) {
    marks_.erase(marks_.begin());
  }
}

void WorkerProtocol::learn(WorkerId peer, Attempt attempt) {
  if (attempt <= attempts_[peer.value] || peer == self_.worker) return;
  attempts_[peer.value] = attempt;
  if (options_.local.contains(peer)) return;
  incoming_.discard(peer);
  incoming_.resync(peer);
}

void WorkerProtocol::on_peer_message(PeerMessage message) {
  if (message.epoch != epoch_) return;
  const WorkerId peer = message.from.worker;
  learn(peer, message.from.attempt);
  if (message.from.attempt != attempts_[peer.value]) return;
  const Overloaded handle{
      [&](Delivery& delivery) { incoming_.on_delivery(peer, message.round, std::move(delivery)); },
      [&](Pending pending) { incoming_.on_pending(peer, pending); },
      [&](Gone) { barrier_.on_gone(peer, message.round); },
      [&](Request request) {
        Round& before = wanted_before_[peer.value];
        before = std::max(before, request.subscribes ? Round(kNoRound) : message.round.next());
      },
  };
  std::visit(handle, message.body);
}

void WorkerProtocol::on_long_wait() {
  if (stage_ == Stage::kGathering) barrier_.ask_again();
}

// If this round is in the log, the coordinator got its journal before it was published.
void WorkerProtocol::keep(Journal journal) {
  if (is_logged() || stage_ != Stage::kRunning) return;
  stage_ = Stage::kKeeping;
  send_status(std::move(journal));
}

void WorkerProtocol::write(const Share& share) {
  invariant(stage_ == Stage::kRunning, "a worker ends a round only while it runs one");
  const bool transient = share.transient && all_local();
  const bool among_peers =
      is_among_peers(share.call) && round_.value % options_.rounds_among_peers != 0;
  wanted_ = {.round = round_,
             .superstep = header_.superstep,
             .call = share.call,
             .peers = share.peers,
             .with_everyone = !among_peers,
             .skips_batches = transient && round_.next() < writer_.next()};
  use_ = share.use;
  if (options_.log && header_.phase == Phase::kCompute) {
    published_bytes_ += transient ? kCacheLine : bytes_in_log(share);
  }
  if (is_logged()) return check_replay(share);

  RecordHead head{.call = share.call,
                  .view = barrier_.view(),
                  .balance = barrier_.balance(),
                  .flags = share.flags};
  // A replay compares the bytes in the log, unless they can be lost or are not kept.
  if (options_.log && header_.phase == Phase::kCompute && (transient || !all_local())) {
    head.digest = share.digest();
  }
  head.flags.pause = share.call.kind == Call::Kind::kEndOfSuperstep && wants_pause();
  writer_.write(head, share);
}

void WorkerProtocol::check_replay(const Share& share) {
  if (!gathered().skipped) {
    LogReader& reader = barrier_.reader_of(self_.worker);
    const bool found = reader.find(round_, false) == LogReader::Found::kYes;
    const std::optional<std::uint64_t> logged = found ? reader.digest() : std::nullopt;
    const std::string superstep = "superstep " + std::to_string(header_.superstep);
    if (!logged) {
      give_up({RollbackNeeded::Reason::kRecordLost,
               "what it sent in " + superstep + " is no longer in its log"});
    } else if (logged != share.digest()) {
      give_up({RollbackNeeded::Reason::kNotDeterministic,
               "its replay of " + superstep +
                   " gave other messages or aggregates than the first time"});
    }
  }
  for (const OutgoingBatch& batch : share.batches) LogWriter::discard(batch.room);
}

void WorkerProtocol::publish() {
  if (stage_ != Stage::kRunning) return;
  if (!is_logged()) {
    writer_.publish();
    unpushed_ = !all_local();
  }
  // Not earlier: until the record is published, a new attempt may need the last round's batches.
  wanted_.pinned = pins_.from.load(std::memory_order_relaxed) <= round_.value;
  if (wanted_.pinned) pins_.from.store(round_.value, std::memory_order_release);
  barrier_.begin(wanted_);
  stage_ = Stage::kGathering;
}

void WorkerProtocol::push_record() {
  remote_receivers_.clear();
  std::ranges::copy_if(barrier_.missing(), std::back_inserter(remote_receivers_),
                       [&](WorkerId peer) {
                         return !options_.local.contains(peer) && attempts_[peer.value] != kDropped;
                       });
  outgoing_.push(round_, remote_receivers_, [&](WorkerId peer) {
    return !wanted_.with_everyone || round_ < wanted_before_[peer.value];
  });
}

WorkerProtocol::Wait WorkerProtocol::poll() {
  if (std::exchange(unpushed_, false)) push_record();
  if (stage_ == Stage::kGathering) {
    if (!barrier_.gather()) return Wait::kPeers;
    barrier_.failure() ? give_up(*barrier_.failure()) : pass_barrier();
  }
  if (stage_ == Stage::kSpilling) {
    // Only the spills of earlier rounds are waited for, so that the disk works while the job does.
    if (writer_.segments().spilling_bytes() > log_memory() / 4) return Wait::kDisk;
    for (const Spill& spill : writer_.segments().spills(log_memory())) actions_.emplace_back(spill);
    stage_ = Stage::kRunning;
  }
  if (stage_ == Stage::kKeeping && control_.next_journal > round_) stage_ = Stage::kRunning;
  if (stage_ == Stage::kPaused && control_.released >= round_) {
    stage_ = Stage::kRunning;
    const bool loaded = header_.phase == Phase::kCompute && header_.superstep == 0;
    if (loaded) writer_.segments().shrink_to(options_.log ? log_memory() : 0);
  }
  if (stage_ == Stage::kHeld && !hold_due()) stage_ = Stage::kRunning;
  return stage_ == Stage::kRunning ? Wait::kNothing : Wait::kCoordinator;
}

void WorkerProtocol::pass_barrier() {
  const std::uint64_t in_use = gathered().mailbox.empty() ? kNoRound : round_.value;
  if (use_ == Share::Use::kWholeSuperstep) {
    pins_.mailbox.store(in_use, std::memory_order_relaxed);
    pins_.inbox.store(kNoRound, std::memory_order_relaxed);
  } else if (use_ == Share::Use::kUntilNextSync) {
    pins_.inbox.store(in_use, std::memory_order_relaxed);
  }
  // Every worker has published this round, and so has read the earlier ones.
  if (!options_.log && wanted_.with_everyone) writer_.segments().keep_from(round_);
  const bool grown = options_.log && header_.phase == Phase::kCompute && writer_.take_growth();
  stage_ = grown ? Stage::kSpilling : Stage::kRunning;
  if (wanted_.with_everyone && !is_boundary(wanted_.call)) bound_log_of_superstep();
  round_ = round_.next();
  if (!all_local()) incoming_.drop_before(round_);
  pause_required_ = pause_requested_ = false;
  if (is_boundary(wanted_.call)) pass_boundary();
}

// No checkpoint can shorten the log until the superstep ends.
void WorkerProtocol::bound_log_of_superstep() {
  if ((published_bytes_ - bytes_before_superstep_) / 2 <= plan_.log_budget_bytes) return;
  send_status(LogFailed{{"superstep " + std::to_string(header_.superstep) +
                         " has logged more than twice --log-budget"}});
  writer_.segments().keep_from(round_);
  actions_.emplace_back(TrimLog{round_});
  bytes_before_superstep_ = published_bytes_;
}

void WorkerProtocol::pass_boundary() {
  bytes_before_superstep_ = published_bytes_;
  const bool was_loading = header_.phase == Phase::kLoad;
  header_ = header_after(header_, round_, gathered().records);
  pause_required_ = was_loading || header_.phase == Phase::kFinish ||
                    (plan_.every != 0 && header_.superstep % plan_.every == 0) ||
                    std::ranges::binary_search(plan_.supersteps, header_.superstep);
  for (const Record& record : gathered().records) {
    pause_required_ = pause_required_ || record.head().flags.snapshot;
    pause_requested_ = pause_requested_ || record.head().flags.pause;
  }
}

void WorkerProtocol::arrive(WorkerOutput snapshot, Progress progress) {
  stage_ = Stage::kPaused;
  send_status(Arrival{header_, barrier_.view(), pause_required_, logged_bytes(), wants_checkpoint(),
                      std::move(snapshot), std::move(progress)});
}

void WorkerProtocol::on_restored() {
  if (reports_restored_) send_status(Restored{});
}

void WorkerProtocol::finish(WorkerOutput output, Progress progress) {
  stage_ = Stage::kEnded;
  send_status(Finished{barrier_.view(), std::move(output), std::move(progress)});
}

void WorkerProtocol::give_up(RollbackNeeded need) {
  stage_ = Stage::kEnded;
  send_status(std::move(need));
}

void WorkerProtocol::send_status(decltype(WorkerStatus::body) body) {
  actions_.emplace_back(WorkerStatus{self_, std::move(body)});
}

std::uint64_t WorkerProtocol::log_memory() const {
  return std::clamp(kLogMemoryPerCheckpointByte * checkpoint_bytes_, options_.least_log_memory,
                    options_.most_log_memory);
}

std::uint64_t WorkerProtocol::logged_bytes() const {
  return published_bytes_ - marks_.begin()->second;
}

// It counts from the last checkpoint that was begun, so one that fails is not repeated at once.
bool WorkerProtocol::wants_checkpoint() const {
  const std::uint64_t bytes = published_bytes_ - marks_.rbegin()->second;
  return plan_.checkpoints_save_memory && bytes > log_memory() / 4 * 3 &&
         bytes > kLoggedPerCheckpointByte * checkpoint_bytes_;
}

bool WorkerProtocol::wants_pause() const {
  if (control_.pause || logged_bytes() / 2 > plan_.log_budget_bytes) return true;
  return !control_.checkpoint_open &&
         (logged_bytes() > plan_.log_budget_bytes || wants_checkpoint());
}

}  // namespace understudy::engine
