// The messages of the barrier and of recovery.
//
//   WorkerCommand   coordinator -> worker
//   WorkerStatus    worker -> coordinator
//   PeerMessage     worker -> worker
//
// Any of them may be late, repeated or overtaken. One may be lost only with its link, and both ends
// of a link are told when it is back.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "messages/protocol/batch.hpp"
#include "messages/protocol/failure.hpp"
#include "messages/protocol/records.hpp"

namespace understudy::engine {

struct Address {
  WorkerId worker;
  Attempt attempt;

  auto operator<=>(const Address&) const = default;
};

/// Each worker's newest attempt, or `kDropped`. Entries only rise.
using AttemptTable = std::vector<Attempt>;
inline constexpr Attempt kDropped{UINT32_MAX};

/// How many batches, by sender or by receiver. No count is 0.
using BatchCounts = std::map<WorkerId, std::uint32_t>;

/// Lets one worker run one round.
struct Release {
  RoundHeader header;
  BatchCounts expected;
  bool checkpoint = false;         ///< Save the state and the mailbox first.
  bool stop = false;               ///< Only checkpoint; do not run the round.
  std::optional<Round> committed;  ///< The newest committed checkpoint.
  Round replay_from;               ///< No earlier mailbox will be needed again.
  /// What an earlier attempt reported for this round, and a replay must therefore give.
  std::optional<std::uint64_t> digest;
  std::vector<std::string> recorded;  ///< The results of that attempt's recorded calls.
  /// This superstep's barrier has been passed before, so its snapshots are not written again.
  bool repeats = false;
};

/// Begins an attempt.
struct Start {
  Epoch epoch;
  /// The state at the first release. Without it the state comes from the input: by loading if that
  /// release is of round 0, and by reloading otherwise.
  std::optional<CheckpointFiles> checkpoint;
  /// Consecutive, and never empty. All but the last are replayed.
  std::vector<Release> releases;
};

/// Carries nothing but the attempt table.
struct AttemptTableChanged {};

struct WorkerCommand {
  Address to;
  std::shared_ptr<const AttemptTable> attempt_table;
  std::variant<Start, Release, AttemptTableChanged> body;
};

/// What a job did in a round, apart from sending batches.
struct RoundSummary {
  bool halt = false;  ///< While loading: it has finished.
  std::string contribution;
  /// Of the halt vote, the contribution and the batches; only where a replay could need it.
  std::optional<std::uint64_t> digest;
  std::uint64_t changing_bytes = 0;  ///< What a checkpoint would hold, constants aside.
  std::uint64_t constant_bytes = 0;
  std::vector<std::string> notes;
  WorkerOutput output;
  AttemptStats stats;
  std::vector<std::string> recorded;  ///< The results of its recorded calls, in order.
  bool quiet = false;  ///< Its batches all serve aggregates, and do not keep the run going.
  bool relay = false;  ///< The superstep takes one more round, to fold slices of aggregates.
};

/// The worker has run a round, and its log holds that round's mailbox.
struct Arrival {
  Round round;
  BatchCounts sent;
  RoundSummary summary;
  std::uint64_t logged_bytes = 0;  ///< Or those retained for other hosts, if they are more.
  std::optional<Error> log_error;  ///< If set, the worker arrives without its log.
};

struct CheckpointWritten {
  Round round;
  CheckpointFiles files;
  std::uint64_t bytes = 0;
  double seconds = 0;
  std::optional<Error> error;  ///< If set, there are no files.
};

/// The attempt cannot get back to the barrier on its own.
struct RollbackNeeded {
  enum class Reason : std::uint8_t {
    kCheckpointDamaged,
    kCannotReload,
    kBatchLost,
    kNotDeterministic,
  };
  Reason reason = Reason::kBatchLost;
  std::string detail;
};

struct WorkerStatus {
  Address from;
  std::variant<Arrival, CheckpointWritten, RollbackNeeded> body;
};

/// Batch number `sequence`, from 0, of those that one worker sends to one mailbox.
struct Delivery {
  std::uint32_t sequence = 0;
  Batch batch;
};

/// The receiver has the first `count` batches. It returns their credit.
struct Receipt {
  std::uint32_t count = 0;
};

/// The receiver has the first `count` batches, and asks for the rest, which may have been lost.
struct Request {
  std::uint32_t count = 0;
};

/// The sender no longer has the batches that were requested.
struct Gone {};

struct PeerMessage {
  Epoch epoch;
  Address from;
  Address to;
  Round mailbox;
  std::variant<Delivery, Receipt, Request, Gone> body;
};

}  // namespace understudy::engine
