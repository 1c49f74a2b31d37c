// The log of one worker's mailboxes since the last checkpoint, which recovery replays.
#pragma once

#include <cstdint>
#include <optional>
#include "persistence/log_reader.hpp"
#include "persistence/log_writer.hpp"

namespace understudy::engine {

/// The log as one attempt sees it: it writes files of its own, and reads those of the worker's
/// earlier attempts in the same epoch. One thread at a time may use it.
class MailboxLog {
 public:
  /// Touches no file.
  MailboxLog(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt);

  /// Returns the bytes stored. Rounds must increase, but may have gaps. On std::system_error this
  /// mailbox is not logged, the earlier ones stay valid, and later calls may succeed.
  std::uint64_t append(Round round, const Mailbox& mailbox) {
    return writer_.append(round, mailbox);
  }

  /// The mailbox as an earlier attempt logged it; nothing if no intact copy can be read. Throws
  /// NewerFormat.
  std::optional<Mailbox> read(Round round) { return reader_.read(round); }

  /// Discards the mailboxes before `round`, and of the worker's logs of earlier epochs. The space
  /// is reused or freed. It is cheap to repeat, and an error only leaves a file behind.
  void trim(Round round);

 private:
  RunStore store_;
  StoredName owner_;
  LogWriter writer_{store_, owner_};
  LogReader reader_{store_, owner_};
  std::optional<Round> trimmed_;
};

}  // namespace understudy::engine
