#include "persistence/mailbox_log.hpp"

#include <utility>

namespace understudy::engine {

MailboxLog::MailboxLog(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt)
    : store_(std::move(store)), owner_{FileKind::kLog, worker, epoch, attempt} {}

void MailboxLog::trim(Round round) {
  if (trimmed_ && round <= *trimmed_) return;
  trimmed_ = round;
  writer_.trim(round);
  reader_.trim(round);
  // Never removes a later epoch's logs: this attempt may be presumed dead and already replaced.
  discard_stored(*store_.files, store_.logs(), [&](const StoredName& name) {
    return name.kind == FileKind::kLog && name.worker == owner_.worker && name.epoch < owner_.epoch;
  });
}

}  // namespace understudy::engine
