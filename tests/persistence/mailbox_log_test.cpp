#include "persistence/mailbox_log.hpp"

#include "persistence/damage.hpp"
#include "persistence/log_writer.hpp"
#include "tests/persistence/properties.hpp"

namespace understudy::testing {
namespace {

using Mailboxes = std::map<Round, Mailbox>;

MailboxLog log_of(const MemoryRun& run, Attempt attempt, Epoch epoch = kEpoch) {
  return {run.store, kWorker, epoch, attempt};
}

Mailbox small(std::uint64_t round) { return mailbox_of(noise(100, round)); }
/// Four fill a segment.
Mailbox large(std::uint64_t round) { return mailbox_of(noise(kBlockBytes, round)); }

Mailboxes append_any(MailboxLog& log) {
  Mailboxes logged;
  std::uint64_t round = 0;
  for (std::size_t count = 1 + any_below(10); count > 0; --count) {
    round += 1 + any_below(3);
    log.append(Round(round), logged[Round(round)] = any_mailbox());
  }
  return logged;
}

/// How many of the mailboxes a later attempt can read. None may be wrong.
std::size_t count_readable(const MemoryRun& run, const Mailboxes& logged) {
  MailboxLog log = log_of(run, kSecond);
  std::size_t count = 0;
  for (const auto& [round, mailbox] : logged) {
    const std::optional<Mailbox> found = log.read(round);
    BOOST_REQUIRE(!found || *found == mailbox);
    count += found ? 1 : 0;
  }
  return count;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(mailbox_log, MemoryRun)

BOOST_AUTO_TEST_CASE(a_later_attempt_reads_just_what_was_logged) {
  check_property([] {
    const MemoryRun run;
    MailboxLog first = log_of(run, kFirst);
    const Mailboxes logged = append_any(first);
    MailboxLog second = log_of(run, kSecond);
    for (Round round; round < Round(32); round = round.next()) {
      const bool right =
          logged.contains(round) ? second.read(round) == logged.at(round) : !second.read(round);
      RC_ASSERT(right);
    }
  });
}

BOOST_AUTO_TEST_CASE(damage_anywhere_loses_mailboxes_but_changes_none) {
  check_property([] {
    MemoryRun run;
    MailboxLog log = log_of(run, kFirst);
    const Mailboxes logged = append_any(log);
    const std::vector<std::string> names = run.memory.list(run.store.logs());
    damage_anyhow(run.memory.bytes(run.store.logs() / names[any_below(names.size())]));
    RC_ASSERT(count_readable(run, logged) < logged.size());
  });
}

BOOST_AUTO_TEST_CASE(every_truncation_and_bit_flip_is_noticed) {
  const Mailboxes logged{{Round(1), small(1)}, {Round(2), {}}, {Round(3), mailbox_of(Bytes(600))}};
  MailboxLog log = log_of(*this, kFirst);
  for (const auto& [round, mailbox] : logged) log.append(round, mailbox);
  with_each_damage(memory, only(store.logs()),
                   [&] { BOOST_REQUIRE_LT(count_readable(*this, logged), 3U); });
  memory.bytes(only(store.logs())).pop_back();
  BOOST_CHECK_EQUAL(count_readable(*this, logged), 2U);
}

BOOST_AUTO_TEST_CASE(the_log_is_the_union_of_the_earlier_attempts) {
  log_of(*this, kFirst).append(Round(1), small(1));
  damage_log(store, kWorker, kEpoch);
  MailboxLog second = log_of(*this, kSecond);
  second.append(Round(1), small(1));
  log_of(*this, Attempt(3)).append(Round(2), small(2));
  log_of(*this, Attempt(5)).append(Round(3), small(3));
  MailboxLog fourth = log_of(*this, Attempt(4));
  BOOST_CHECK(fourth.read(Round(2)) == small(2));
  BOOST_CHECK(fourth.read(Round(1)) == small(1));
  BOOST_CHECK(!fourth.read(Round(3)));
  BOOST_CHECK(!second.read(Round(1)));
}

BOOST_AUTO_TEST_CASE(only_blocks_that_shrink_are_compressed) {
  MailboxLog log = log_of(*this, kFirst);
  BOOST_CHECK_LT(log.append(Round(1), mailbox_of(Bytes(kBlockBytes))), kBlockBytes / 100);
  const std::uint64_t raw = log.append(Round(2), large(2));
  BOOST_CHECK(raw > kBlockBytes && raw < kBlockBytes + 100);
}

BOOST_AUTO_TEST_CASE(small_mailboxes_cost_one_call_to_append_and_less_to_read) {
  constexpr std::uint64_t kRounds = 5000;
  MailboxLog first = log_of(*this, kFirst);
  const Mailbox mailbox = small(0);
  first.append(Round(0), mailbox);
  std::uint64_t calls = 0;
  before = [&](Call) { ++calls; };
  for (std::uint64_t round = 1; round <= kRounds; ++round) first.append(Round(round), mailbox);
  BOOST_CHECK_EQUAL(std::exchange(calls, 0), kRounds);
  MailboxLog second = log_of(*this, kSecond);
  for (std::uint64_t round = 1; round <= kRounds; ++round)
    BOOST_REQUIRE(second.read(Round(round)) == mailbox);
  BOOST_CHECK_LT(calls, kRounds / 20);
}

BOOST_AUTO_TEST_CASE(a_recycled_segment_yields_none_of_its_old_mailboxes) {
  MailboxLog first = log_of(*this, kFirst);
  for (std::uint64_t round = 0; round < 4; ++round) first.append(Round(round), large(round));
  const Bytes old = memory.bytes(only(store.logs()));
  first.trim(Round(4));
  first.append(Round(4), large(4));
  Bytes& recycled = memory.bytes(only(store.logs()));
  BOOST_REQUIRE_EQUAL(recycled.size(), old.size());
  for (std::uint64_t round = 0; round < 9; ++round) {
    BOOST_CHECK_EQUAL(log_of(*this, kSecond).read(Round(round)).has_value(), round == 4);
  }
  // The write is torn after the new record, which leaves an old block of the same size behind it.
  const std::size_t block = sizeof(FileHeader) + (old.size() - sizeof(FileHeader)) / 4 -
                            kBlockBytes - sizeof(FrameHeader);
  std::ranges::copy(std::span(old).subspan(block), &recycled[block]);
  BOOST_CHECK(!log_of(*this, kSecond).read(Round(4)));
}

BOOST_AUTO_TEST_CASE(regular_trimming_bounds_the_disk_and_reuses_files) {
  int created = 0;
  before = [&](Call call) { created += call == Call::kCreate ? 1 : 0; };
  const Mailbox mailbox = large(0);
  MailboxLog log = log_of(*this, kFirst);
  for (std::uint64_t round = 0; round < 200; ++round) {
    log.append(Round(round), mailbox);
    log.trim(Round(round / 10 * 10));
    BOOST_REQUIRE_LT(memory.bytes_in(store.logs()), 5 * LogWriter::kSegmentBytes);
  }
  BOOST_CHECK_LE(created, 5);
  BOOST_CHECK(log_of(*this, kSecond).read(Round(190)) == mailbox);
}

BOOST_AUTO_TEST_CASE(the_space_of_a_burst_is_given_back) {
  const Mailbox mailbox = large(0);
  MailboxLog log = log_of(*this, kFirst);
  for (std::uint64_t round = 0; round < 40; ++round) log.append(Round(round), mailbox);
  log.trim(Round(40));
  log.trim(Round(41));
  BOOST_CHECK_LT(memory.bytes_in(store.logs()), 3 * LogWriter::kSegmentBytes);
}

BOOST_AUTO_TEST_CASE(trimming_removes_only_what_is_older_and_the_workers_own) {
  const Epoch now = kEpoch.next();
  log_of(*this, kFirst, kEpoch).append(Round(9), small(9));
  log_of(*this, kFirst, now).append(Round(1), small(1));
  MailboxLog second = log_of(*this, kSecond, now);
  second.append(Round(2), small(2));
  second.append(Round(5), small(5));
  log_of(*this, Attempt(4), now).append(Round(1), small(1));
  log_of(*this, Attempt(5), now.next()).append(Round(1), small(1));
  MailboxLog(store, WorkerId(4), kEpoch, kFirst).append(Round(1), small(1));
  MailboxLog third = log_of(*this, Attempt(3), now);
  third.trim(Round(5));
  const std::vector<std::string> left{"w3-e1.1-a2-r2.log", "w3-e1.1-a4-r1.log", "w3-e1.2-a5-r1.log",
                                      "w4-e1.0-a1-r1.log"};
  BOOST_TEST(memory.list(store.logs()) == left, boost::test_tools::per_element());
  BOOST_CHECK(third.read(Round(5)) == small(5));
}

BOOST_AUTO_TEST_CASE(a_segment_of_another_run_worker_or_epoch_gives_nothing) {
  log_of(*this, kFirst).append(Round(1), small(1));
  BOOST_CHECK(
      !MailboxLog({&files, store.folder, RunId(8)}, kWorker, kEpoch, kSecond).read(Round(1)));
  memory.rename(only(store.logs()), store.logs() / "w4-e1.0-a1-r1.log");
  BOOST_CHECK(!MailboxLog(store, WorkerId(4), kEpoch, kSecond).read(Round(1)));
  memory.rename(only(store.logs()), store.logs() / "w3-e1.1-a1-r1.log");
  BOOST_CHECK(!log_of(*this, kSecond, kEpoch.next()).read(Round(1)));
}

BOOST_AUTO_TEST_CASE(a_newer_version_is_refused_by_name) {
  log_of(*this, kFirst).append(Round(1), small(1));
  make_newer(memory.bytes(only(store.logs())));
  BOOST_CHECK_EXCEPTION(log_of(*this, kSecond).read(Round(1)), NewerFormat,
                        names_versions(only(store.logs())));
}

BOOST_AUTO_TEST_CASE(a_failed_call_costs_at_most_one_mailbox) {
  const Bytes bulk = noise(kBlockBytes, 0);
  Mailboxes all;
  for (std::uint32_t round = 0; round < 8; ++round) {
    all[Round(round)] = {{WorkerId(round), std::vector<Batch>(2, {0, Payload::copy_of(bulk)})}};
  }
  with_each_call_failing([&](MemoryRun& run) {
    MailboxLog log = log_of(run, kFirst);
    Mailboxes live;
    for (const auto& entry : all) {
      if (best_effort([&] { log.append(entry.first, entry.second); })) live.insert(entry);
      if (entry.first == Round(3)) log.trim(Round(2));
    }
    BOOST_CHECK_GE(live.size(), all.size() - 1);
    live.erase(live.begin(), live.lower_bound(Round(2)));
    run.before = [](Call) {};
    BOOST_CHECK_EQUAL(count_readable(run, live), live.size());
  });
}

BOOST_AUTO_TEST_CASE(a_failed_call_while_reading_or_trimming_loses_nothing_for_good) {
  with_each_call_failing([](MemoryRun& run) {
    MailboxLog first({&run.memory, run.store.folder, run.store.run}, kWorker, kEpoch, kFirst);
    first.append(Round(1), small(1));
    first.append(Round(2), mailbox_of(noise(50'000, 2)));
    MailboxLog second = log_of(run, kSecond);
    second.trim(Round(2));
    std::optional<Mailbox> found = second.read(Round(2));
    if (!found) found = second.read(Round(2));
    BOOST_CHECK(found == mailbox_of(noise(50'000, 2)));
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
