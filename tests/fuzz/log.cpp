// A damaged log gives each mailbox as it was written, or not at all.

#include "persistence/mailbox_log.hpp"
#include "persistence/stored_records.hpp"
#include "tests/fuzz/stored.hpp"

namespace understudy::testing {

void fuzz(std::string_view input) {
  using namespace engine;
  constexpr std::uint8_t kRounds = 3;
  if (take_byte(input) % 2 == 0) {
    const LogEntry entry{Round(4), batch_records(sample_mailbox({}))};
    return fuzz_record(encode(entry), input, decode_log_entry);
  }
  StoreInMemory run;
  MailboxLog written(run.store, WorkerId(0), first_epoch(1), Attempt(1));
  for (std::uint8_t round = 0; round < kRounds; ++round) {
    written.append(Round(round), sample_mailbox(std::byte{round}));
  }
  run.damage_one_of(run.store.logs(), input);
  MailboxLog read(run.store, WorkerId(0), first_epoch(1), Attempt(2));
  for (std::uint8_t round = 0; round < kRounds; ++round) {
    const std::optional<Mailbox> mailbox = read.read(Round(round));
    require(mailbox || input.size() > 1, "a whole log is read");
    require(!mailbox || *mailbox == sample_mailbox(std::byte{round}), "a mailbox is as written");
  }
}

}  // namespace understudy::testing
