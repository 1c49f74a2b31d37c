// One round's barrier: it finds the records that a worker must read, and checks that they agree.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "actors/protocol/forwarded_heads.hpp"
#include "actors/protocol/incoming.hpp"
#include "actors/protocol/log_reader.hpp"
#include "actors/protocol/log_writer.hpp"

namespace understudy::engine {

/// What a worker has read in a round. It is valid until the next round.
struct Gathered {
  /// Those that took part, in order, with this worker among them.
  std::vector<WorkerId> senders;
  std::vector<Record> records;
  /// From this worker itself, only the batches that it sent to everyone.
  Mailbox mailbox;
  /// The round was transient, and the next is in the log. Its batches were not read.
  bool skipped = false;
};

class Barrier {
 public:
  struct Wanted {
    Round round;
    std::uint64_t superstep = 0;
    Call call;
    std::span<const int> peers;
    bool with_everyone = true;
    bool pinned = true;
    bool skips_batches = false;
  };

  /// `local` are the workers whose logs are in `memory`. The references must outlive this object.
  Barrier(LogMemory& memory, SegmentStore& store, WorkerId self, Epoch epoch, WorkerRange local,
          bool forwards, const AttemptTable& attempts, Incoming& incoming, std::uint64_t view);

  void begin(const Wanted& wanted);

  /// Takes the records that have come. Returns whether it has all, or has failed.
  bool gather();

  /// The workers whose records have not come.
  const std::vector<WorkerId>& missing() const { return missing_; }

  /// The worker on this host that will announce the sender's record, or else this one.
  WorkerId announcer_of(WorkerId sender) const;

  /// Whether a record has been posted for other workers since the last call.
  bool take_posted() { return std::exchange(posted_, false); }

  bool forwards_for(WorkerId sender) const { return forwarded_.forwarder_of(sender) == self_; }

  /// Asks a missing worker on another host for its record once more.
  void ask_again();

  /// A worker on another host no longer has its record of `round`.
  void on_gone(WorkerId peer, Round round);

  const std::optional<RollbackNeeded>& failure() const { return failure_; }
  Gathered& gathered() { return gathered_; }

  /// For this worker's next record: see `RecordHead`.
  std::uint64_t view() const { return view_; }
  std::uint64_t balance() const { return balance_; }

  LogReader& reader_of(WorkerId worker) { return readers_[worker.value - local_.first.value]; }

 private:
  bool is_dropped(WorkerId worker) const { return (*attempts_)[worker.value] == kDropped; }
  bool take(WorkerId sender);
  bool take_local(WorkerId sender);
  bool take_remote(WorkerId sender);
  bool accept_remote(WorkerId sender, Payload head);
  bool accept(WorkerId sender, Record record);
  void lose(WorkerId sender);
  void fail(RollbackNeeded::Reason reason, std::string detail);
  void fill_mailbox();
  void conclude();

  WorkerId self_;
  WorkerRange local_;
  const AttemptTable* attempts_;
  Incoming* incoming_;
  std::vector<LogReader> readers_;
  ForwardedHeads forwarded_;
  bool posted_ = false;
  std::uint64_t view_;
  std::uint64_t balance_ = 0;

  Wanted wanted_;
  std::vector<int> peers_;
  std::vector<WorkerId> missing_;
  std::vector<Record> by_sender_;
  std::vector<Batches> batches_;  ///< By sender, until all records have come.
  std::size_t senders_of_batches_ = 0;
  std::vector<Payload> remote_heads_;
  Gathered gathered_;
  std::optional<RollbackNeeded> failure_;
};

}  // namespace understudy::engine
