#include "persistence/mailbox_log.hpp"

#include <utility>

#include "persistence/log_reader.hpp"
#include "persistence/log_writer.hpp"

namespace understudy::engine {

class MailboxLog::Implementation {
 public:
  Implementation(RunStore store, StoredName owner)
      : store_(std::move(store)), owner_(owner), writer_(store_, owner), reader_(store_, owner) {}

  LogWriter& writer() { return writer_; }
  LogReader& reader() { return reader_; }

  void trim(Round round) {
    if (trimmed_ && round <= *trimmed_) return;
    trimmed_ = round;
    writer_.trim(round);
    reader_.trim(round);
    // Never a later epoch's: this attempt may have been given up for dead.
    discard_stored(*store_.files, store_.logs(), [&](const StoredName& name) {
      return name.kind == FileKind::kLog && name.worker == owner_.worker &&
             name.epoch < owner_.epoch;
    });
  }

 private:
  RunStore store_;
  StoredName owner_;
  LogWriter writer_;
  LogReader reader_;
  std::optional<Round> trimmed_;
};

MailboxLog::MailboxLog(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt)
    : implementation_(std::make_unique<Implementation>(
          std::move(store), StoredName{FileKind::kLog, worker, epoch, attempt})) {}

MailboxLog::~MailboxLog() = default;

std::uint64_t MailboxLog::append(Round round, const Mailbox& mailbox) {
  return implementation_->writer().append(round, mailbox);
}

std::optional<Mailbox> MailboxLog::read(Round round) {
  return implementation_->reader().read(round);
}

void MailboxLog::trim(Round round) { implementation_->trim(round); }

}  // namespace understudy::engine
