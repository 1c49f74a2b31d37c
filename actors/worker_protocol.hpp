// One attempt of one worker, as a state machine: events go in, actions come out, and no clock,
// socket, thread or file is inside.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "actors/incoming.hpp"
#include "actors/outgoing.hpp"
#include "messages/protocol.hpp"

namespace understudy::engine {

namespace task {

/// Bring a new job instance to the start of `round`, from the checkpoint or else by reloading.
/// Answer with `on_restored` or `give_up`.
struct Restore {
  Round round;
  std::optional<CheckpointFiles> checkpoint;
};

/// Run a round, and answer with `on_computed` unless the release says to stop. If the release asks
/// for a checkpoint, capture it first, and answer with `on_checkpoint_written` once it is durable.
struct Compute {
  Release release;
  Mailbox mailbox;
  bool replay = false;
};

/// Append a mailbox to the log, and answer with `on_logged`.
struct Log {
  Round round;
  Mailbox mailbox;
};

/// Read a mailbox from the log, and answer with `on_recalled`.
struct Recall {
  Round round;
};

/// Let go of the mailboxes before `round`. It has no answer, and keeps its order with `Log`.
struct TrimLog {
  Round round;
};

}  // namespace task

using WorkerAction = std::variant<Letter, Report, task::Restore, task::Compute, task::Log,
                                  task::Recall, task::TrimLog>;

struct WorkerOptions {
  bool log = true;
  std::uint64_t credit_bytes = 0;  ///< The same for every worker.
  /// In a cluster: the workers that can lose their host, and with it their logs, only when this one
  /// does. For the others it retains its batches until a checkpoint.
  std::optional<WorkerRange> neighbours;
};

class WorkerProtocol {
 public:
  /// `start` holds a `Start`.
  WorkerProtocol(const Order& start, WorkerOptions options);
  WorkerProtocol(const WorkerProtocol&) = delete;
  WorkerProtocol& operator=(const WorkerProtocol&) = delete;

  /// Orders and letters are for this attempt: a `Gate` sees to that.
  void on_order(const Order& order);
  void on_letter(Letter letter);

  /// A link is back. Whatever crossed it until now, in either direction, may have been lost.
  void on_peer_link(WorkerId peer);
  void on_coordinator_link();

  /// A reload has an empty mailbox.
  void on_restored(Mailbox mailbox);
  void on_computed(Outbox outbox, RoundSummary summary);
  void on_checkpoint_written(CheckpointWritten written);
  /// `error` is empty on success.
  void on_logged(std::uint64_t bytes, std::string error);
  void on_recalled(std::optional<Mailbox> mailbox);
  void give_up(RollbackNeeded::Reason reason, std::string detail);

  /// What to do about the events so far, in order.
  std::vector<WorkerAction> take_actions() { return std::exchange(actions_, {}); }

  const Incoming& incoming() const { return incoming_; }
  const Outgoing& outgoing() const { return outgoing_; }

 private:
  enum class Stage : std::uint8_t { kRestoring, kRecalling, kGathering, kRunning, kGivenUp };

  /// The round that is being run.
  struct Running {
    Cue cue;
    std::optional<std::uint64_t> digest;
    bool computing = true;
    bool logging = false;
    Arrival arrival;
    std::uint64_t retained_bytes = 0;  ///< For other hosts.
  };

  PostLetter poster();
  void accept(const Release& release);
  bool retains_for_others() const { return options_.log && options_.neighbours; }
  void learn(WorkerId peer, Attempt attempt);
  void doubt(WorkerId peer);
  void on_gone(WorkerId peer, Round mailbox);
  void advance();
  bool expects_peers(const Release& release) const;
  void run(Mailbox mailbox, bool logged);
  void arrive_if_done();
  void report(decltype(Report::body) body);

  Address self_;
  Epoch epoch_;
  WorkerOptions options_;
  Roster roster_;
  Stage stage_ = Stage::kGathering;

  std::map<Round, Release> releases_;  ///< Those not yet run.
  Round newest_;                       ///< The newest release seen.
  Round logged_through_;               ///< No earlier attempt has logged a later mailbox.
  std::optional<Round> recalled_;      ///< The last mailbox that was looked for in the log.
  std::optional<Round> trimmed_;

  Incoming incoming_;
  Outgoing outgoing_;
  Running running_;
  std::uint64_t logged_bytes_ = 0;

  /// The newest report of each kind, to repeat after a broken link.
  std::map<std::size_t, Report> reported_;
  std::vector<WorkerAction> actions_;
};

}  // namespace understudy::engine
