// One worker's mailboxes since the last checkpoint.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "messages/batch.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// The log as one attempt sees it: it writes files of its own, and reads those of the worker's
/// earlier attempts in the same epoch. One thread at a time may use it.
class MailboxLog {
 public:
  /// Touches no file.
  MailboxLog(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt);
  ~MailboxLog();

  /// Returns the bytes stored. Rounds rise from call to call, with gaps. On std::system_error this
  /// mailbox is not logged, the earlier ones stand, and later calls may succeed.
  std::uint64_t append(Round round, const Mailbox& mailbox);

  /// The mailbox as an earlier attempt logged it; nothing if no whole copy can be read. Throws
  /// NewerFormat.
  std::optional<Mailbox> read(Round round);

  /// Lets go of the mailboxes before `round`, and of the worker's logs of earlier epochs. The space
  /// is reused or freed. It is cheap to repeat, and an error only leaves a file behind.
  void trim(Round round);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
