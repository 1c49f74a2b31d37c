// One attempt of one worker, as a state machine that its job's thread drives. It uses no clock,
// socket, thread or file.
//
// For each round, the thread calls `keep` if the job has a journal, then `write` and `publish`.
// After a boundary for which `pauses` holds, it calls `arrive`. After `keep`, `publish`, `arrive`
// and `hold`, it calls `poll` until that waits for nothing.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "actors/protocol/barrier.hpp"
#include "actors/protocol/incoming.hpp"
#include "actors/protocol/log_writer.hpp"
#include "actors/protocol/outgoing.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// Remove the stored segments that end before `round`, in order with the spills.
struct TrimLog {
  Round round;
};

using WorkerAction = std::variant<PeerMessage, WorkerStatus, Spill, TrimLog>;

struct WorkerOptions {
  bool log = true;    ///< Whether to keep what a replay needs.
  WorkerRange local;  ///< The workers that read each other's logs in place.
  /// Whether they post the records of other hosts for each other. One group on a host may.
  bool forwards = true;
  Window window;
  /// The log in memory may always take the first of these, and never more than the second.
  std::uint64_t least_log_memory = 0;
  std::uint64_t most_log_memory = 0;
  /// Every so many rounds, even a call among peers waits for all workers. That bounds how far
  /// workers drift apart, and so what they must keep for each other.
  std::uint64_t rounds_among_peers = 1024;
};

class WorkerProtocol {
 public:
  enum class Wait : std::uint8_t { kNothing, kPeers, kCoordinator, kDisk };

  /// `start` holds a `Start`. The worker's last attempt on this host has ended.
  WorkerProtocol(const WorkerCommand& start, WorkerOptions options, LogMemory& memory,
                 SegmentStore& store);
  WorkerProtocol(const WorkerProtocol&) = delete;
  WorkerProtocol& operator=(const WorkerProtocol&) = delete;

  /// An `AttemptFilter` ensures that commands and peer messages are for this attempt.
  void on_command(const WorkerCommand& command);
  /// Pass a `Request` to an `Outgoing` too, but only after this call or after queueing it for this
  /// call. The `poll` that follows `publish` must come after all calls that were queued by then.
  void on_peer_message(PeerMessage message);
  /// A link is back. Whatever crossed it until now, in either direction, may have been lost.
  void on_peer_link(WorkerId peer) { incoming_.resync(peer); }
  /// The barrier has waited for a long time. Only a request can reveal that a peer on another host
  /// has not named this worker, or has sent its record on a connection that had just broken.
  void on_long_wait();
  void on_spilled(std::uint64_t serial) { writer_.segments().on_spilled(serial); }

  /// The superstep that is running, or the one that follows a boundary that has been passed.
  const RoundHeader& header() const { return header_; }
  Round round() const { return round_; }
  Attempt attempt_of(WorkerId worker) const { return attempts_[worker.value]; }
  /// Whether an earlier attempt has published this round.
  bool is_logged() const { return round_ < writer_.next(); }
  const Control& control() const { return control_; }
  std::uint64_t view() const { return barrier_.view(); }
  std::uint64_t published_bytes() const { return published_bytes_; }

  /// The log may take memory in proportion to the size of a checkpoint.
  void set_checkpoint_bytes(std::uint64_t bytes) { checkpoint_bytes_ = bytes; }

  Room allocate(std::size_t bytes, bool transient) {
    return writer_.allocate(bytes, transient && all_local());
  }
  void shrink(Room& room, std::size_t bytes) { writer_.shrink(room, bytes); }

  void keep(Journal journal);
  void write(const Share& share);
  void publish();
  Wait poll();

  const Barrier& barrier() const { return barrier_; }
  /// Whether it has posted a record for this host's workers since the last call.
  bool take_posted() { return barrier_.take_posted(); }
  Gathered& gathered() { return barrier_.gathered(); }

  bool pauses() const {
    return (pause_required_ || pause_requested_) && round_ > control_.released;
  }
  void arrive(WorkerOutput snapshot, Progress progress);

  /// What the coordinator has asked for at the start of `header()`.
  bool checkpoint_due() const { return control_.checkpoint && control_.released == round_; }
  bool stop_due() const { return control_.stop && control_.released == round_; }
  bool hold_due() const { return control_.hold && control_.released == round_; }
  /// After the checkpoint's capture. `poll` then waits for as long as `hold_due` holds.
  void hold() { stage_ = Stage::kHeld; }
  /// The state has been restored.
  void on_restored();

  void finish(WorkerOutput output, Progress progress);

  /// After this, `poll` waits for ever.
  void give_up(RollbackNeeded need);

  /// What to do about the events so far, in order.
  bool has_actions() const { return !actions_.empty(); }
  std::vector<WorkerAction> take_actions() { return std::exchange(actions_, {}); }

  const LogSegments& segments() const { return writer_.segments(); }

 private:
  enum class Stage : std::uint8_t {
    kRunning,
    kKeeping,
    kGathering,
    kSpilling,
    kPaused,
    kHeld,
    kEnded
  };

  bool all_local() const { return options_.local.size() == attempts_.size(); }
  Pins& pin_start(LogMemory& memory) const;
  void learn(WorkerId peer, Attempt attempt);
  void apply(const Control& control);
  void check_replay(const Share& share);
  void push_record();
  void pass_barrier();
  void bound_log_of_superstep();
  void pass_boundary();
  void send_status(decltype(WorkerStatus::body) body);

  std::uint64_t log_memory() const;
  std::uint64_t logged_bytes() const;
  bool wants_checkpoint() const;
  bool wants_pause() const;

  Address self_;
  Epoch epoch_;
  WorkerOptions options_;
  PausePlan plan_;
  bool reports_restored_;
  AttemptTable attempts_;
  Control control_;
  RoundHeader header_;
  Round round_;
  Pins& pins_;
  LogWriter writer_;
  Incoming incoming_;
  Outgoing outgoing_;
  Barrier barrier_;

  Stage stage_ = Stage::kRunning;
  Barrier::Wanted wanted_;
  Share::Use use_ = Share::Use::kUntilNextRound;
  bool unpushed_ = false;
  std::vector<WorkerId> remote_receivers_;
  /// By worker: it has asked for the records before this round, even if they have no batch for it.
  std::vector<Round> wanted_before_;
  bool pause_required_ = false;
  bool pause_requested_ = false;
  std::uint64_t checkpoint_bytes_ = 0;
  std::uint64_t published_bytes_ = 0;
  std::uint64_t bytes_before_superstep_ = 0;  ///< Or before its log was last dropped.
  /// `published_bytes_` at the rounds from which a replay may come to start.
  std::map<Round, std::uint64_t> marks_;
  std::vector<WorkerAction> actions_;
};

}  // namespace understudy::engine
