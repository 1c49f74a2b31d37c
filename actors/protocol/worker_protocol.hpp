// One attempt of one worker, as a state machine: events go in and actions come out. It uses no
// clock, socket, thread or file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "actors/protocol/incoming.hpp"
#include "actors/protocol/outgoing.hpp"
#include "messages/protocol/worker_messages.hpp"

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

/// Read a mailbox from the log, and answer with `on_log_read`.
struct ReadLog {
  Round round;
};

/// Drop the logged mailboxes before `round`. It has no answer, and runs in order with `Log`.
struct TrimLog {
  Round round;
};

}  // namespace task

using WorkerAction = std::variant<PeerMessage, WorkerStatus, task::Restore, task::Compute,
                                  task::Log, task::ReadLog, task::TrimLog>;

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
  WorkerProtocol(const WorkerCommand& start, WorkerOptions options);
  WorkerProtocol(const WorkerProtocol&) = delete;
  WorkerProtocol& operator=(const WorkerProtocol&) = delete;

  /// An `AttemptFilter` ensures that commands and peer messages are for this attempt.
  void on_command(const WorkerCommand& command);
  void on_peer_message(PeerMessage peer_message);

  /// A link is back. Whatever crossed it until now, in either direction, may have been lost.
  void on_peer_link(WorkerId peer);
  void on_coordinator_link();

  /// After a reload, the mailbox is empty.
  void on_restored(Mailbox mailbox);
  void on_computed(Outbox outbox, RoundSummary summary);
  void on_checkpoint_written(CheckpointWritten written);
  void on_logged(std::uint64_t bytes, std::optional<Error> error);
  void on_log_read(std::optional<Mailbox> mailbox);
  void give_up(RollbackNeeded::Reason reason, std::string detail);

  /// What to do about the events so far, in order.
  std::vector<WorkerAction> take_actions() { return std::exchange(actions_, {}); }

  const Incoming& incoming() const { return incoming_; }
  const Outgoing& outgoing() const { return outgoing_; }

 private:
  enum class Stage : std::uint8_t { kRestoring, kReadingLog, kGathering, kRunning, kGivenUp };

  struct RunningRound {
    RoundHeader header;
    std::optional<std::uint64_t> digest;
    bool computing = true;
    bool logging = false;
    Arrival arrival;
    std::uint64_t retained_bytes = 0;  ///< For other hosts.
  };

  SendPeerMessage message_sender();
  void accept(const Release& release);
  bool retains_for_others() const { return options_.log && options_.neighbours; }
  void learn(WorkerId peer, Attempt attempt);
  void resync(WorkerId peer);
  void on_gone(WorkerId peer, Round mailbox);
  void advance();
  bool expects_peers(const Release& release) const;
  void run(Mailbox mailbox, bool logged);
  void arrive_if_done();
  void send_status(decltype(WorkerStatus::body) body);

  Address self_;
  Epoch epoch_;
  WorkerOptions options_;
  AttemptTable attempt_table_;
  Stage stage_ = Stage::kGathering;

  std::map<Round, Release> releases_;   ///< Those not yet run.
  Round newest_;                        ///< The newest release seen.
  Round logged_through_;                ///< No earlier attempt has logged a later mailbox.
  std::optional<Round> last_log_read_;  ///< The last mailbox that was looked for in the log.
  std::optional<Round> trimmed_;

  Incoming incoming_;
  Outgoing outgoing_;
  RunningRound running_;
  std::uint64_t logged_bytes_ = 0;

  /// The newest status of each kind, to repeat after a broken link.
  std::map<std::size_t, WorkerStatus> last_statuses_;
  std::vector<WorkerAction> actions_;
};

}  // namespace understudy::engine
