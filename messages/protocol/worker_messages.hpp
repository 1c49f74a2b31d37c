// The messages between the coordinator and the workers, and between workers on different hosts.
//
//   WorkerCommand   coordinator -> worker
//   WorkerStatus    worker -> coordinator
//   PeerMessage     worker -> worker
//
// Any of them may be late, repeated or overtaken. One may be lost only with its link, and both ends
// of a link are told when it is back.
//
// Workers pass barriers among themselves. They wait for the coordinator only at a pause: a barrier
// between two supersteps at which it may have something to decide, such as a checkpoint.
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
#include "messages/protocol/ids.hpp"
#include "messages/protocol/records.hpp"

namespace understudy::engine {

struct Address {
  WorkerId worker;
  Attempt attempt;

  auto operator<=>(const Address&) const = default;
};

/// In the receiver's address of a `Delivery`: whichever attempt is running.
inline constexpr Attempt kAnyAttempt{0};

/// Each worker's newest attempt, or `kDropped`. Entries only rise.
using AttemptTable = std::vector<Attempt>;
inline constexpr Attempt kDropped{UINT32_MAX};

/// All that the coordinator currently asks of a worker. It replaces any with a lower version.
struct Control {
  std::uint64_t version = 0;
  Round released;           ///< No worker pauses before this round, or an earlier one.
  bool checkpoint = false;  ///< Save the state and the mailbox at the start of that round,
  bool stop = false;        ///< and do not run it,
  bool hold = false;        ///< or not until a later version says so: workers are about to move.
  bool pause = false;       ///< Ask the other workers to pause at the end of this superstep.
  bool checkpoint_open = false;
  std::optional<Round> committed;  ///< The newest committed checkpoint.
  Round replay_from;               ///< No earlier record will be needed again.
  /// The snapshots of earlier supersteps are published, and are not written again.
  std::uint64_t next_snapshot = 0;
  Round next_journal;  ///< The coordinator has this attempt's journals of earlier rounds.
};

/// When workers pause without being asked, apart from loading, snapshots and the end of the run.
struct PausePlan {
  std::uint64_t every = 0;  ///< Before the supersteps that are multiples of this; 0 for none.
  std::vector<std::uint64_t> supersteps;  ///< Before these.
  std::uint64_t log_budget_bytes = UINT64_MAX;
  /// Whether a worker asks for a checkpoint that costs less than writing its log to disk.
  bool checkpoints_save_memory = false;
};

/// A process's share of its host. It changes only while all its workers are held for a move.
struct Hosting {
  WorkerRange neighbours;            ///< The workers that may read each other's logs in place.
  std::uint32_t workers_before = 0;  ///< How many the host had when those came.
  std::uint32_t threads = 1;

  /// Whether `local`, which are all or some of the neighbours, are the host's first workers.
  bool forwards(WorkerRange local) const {
    return workers_before == 0 && local.first == neighbours.first;
  }
  bool operator==(const Hosting&) const = default;
};

/// Begins an attempt.
struct Start {
  Epoch epoch;
  RoundHeader header;
  /// The state at `header`. Without it the state comes from the input: by loading if that is round
  /// 0, and by reloading otherwise.
  std::optional<CheckpointFiles> checkpoint;
  std::uint64_t view = 0;  ///< What the workers agreed on there: see `RecordHead::view`.
  Position reached;        ///< The supersteps before this are replayed.
  Round recovered_at;      ///< Report progress as soon as this round is published.
  RecordedCalls recorded;
  PausePlan pauses;
  Control control;
  Hosting hosting;
  bool reports_restored = false;
};

struct WorkerCommand {
  Address to;
  std::shared_ptr<const AttemptTable> attempt_table;
  std::variant<Start, Control> body;
};

/// Where an attempt is. It is sent some times a second, and no barrier waits for it.
struct Progress {
  std::uint64_t serial = 0;  ///< Rises within an attempt.
  Position position;
  bool waiting = false;              ///< It has published that round, and waits for others.
  std::uint64_t changing_bytes = 0;  ///< What a checkpoint would hold, constants aside.
  std::uint64_t constant_bytes = 0;
  AttemptStats stats;
};

/// A round's log lines and recorded calls. The round is published once the coordinator has them.
struct Journal {
  Position position;
  std::vector<std::string> notes;
  std::vector<std::string> recorded;
};

/// The worker has passed the barrier before `next`, and pauses.
struct Arrival {
  RoundHeader next;
  std::uint64_t view = 0;
  /// The pause follows from the job and the plan, and not just from a request.
  bool required = false;
  std::uint64_t logged_bytes = 0;  ///< Since `Control::replay_from`.
  bool wants_checkpoint = false;
  WorkerOutput snapshot;
  Progress progress;
};

/// The worker has written its part of the output.
struct Finished {
  std::uint64_t view = 0;
  WorkerOutput output;
  Progress progress;
};

struct CheckpointWritten {
  Round round;
  CheckpointFiles files;
  std::uint64_t bytes = 0;
  double seconds = 0;
  std::optional<Error> error;  ///< If set, there are no files.
};

/// The attempt has its state from the checkpoint, and is about to compute.
struct Restored {};

/// A part of the log could not be kept.
struct LogFailed {
  Error error;
};

/// The attempt cannot continue.
struct RollbackNeeded {
  enum class Reason : std::uint8_t {
    kCheckpointDamaged,
    kCannotReload,
    kRecordLost,
    kNotDeterministic,
    kMismatch,  ///< Two workers made different calls.
  };

  Reason reason = Reason::kRecordLost;
  std::string detail;
};

struct WorkerStatus {
  Address from;
  std::variant<Progress, Journal, Arrival, Finished, CheckpointWritten, LogFailed, RollbackNeeded,
               Restored>
      body;
};

/// One of the pieces in which a record travels to a worker on another host.
struct Delivery {
  std::uint32_t piece = 0;
  std::uint32_t pieces = 1;
  // In piece 0: the record without its list of batches, and a bit for each worker that needs more
  // of it than a forwarder can post.
  Payload head;
  std::vector<std::uint8_t> receivers;
  std::vector<Batch> batches;
};

inline bool has_bit(const std::vector<std::uint8_t>& bits, WorkerId worker) {
  return worker.value / 8 < bits.size() && (bits[worker.value / 8] >> worker.value % 8 & 1U) != 0;
}

/// Asks for some pieces of a record, now or when it is published.
struct Request {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t token = 0;
  /// From now on, send the records of all barriers, even those with no batch for this worker.
  bool subscribes = false;
};

/// The requested record is not published yet. It will come unasked, and so will the later ones.
struct Pending {
  std::uint32_t token = 0;  ///< The request's.
};

/// The requested record is no longer in the log.
struct Gone {};

struct PeerMessage {
  Epoch epoch;
  Address from;
  Address to;
  Round round;
  std::variant<Delivery, Request, Pending, Gone> body;
};

}  // namespace understudy::engine
