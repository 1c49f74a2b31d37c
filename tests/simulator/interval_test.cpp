// When the next checkpoint is due.

#include <boost/test/unit_test.hpp>

#include "supervision/core/checkpoint_tracker.hpp"

namespace understudy::engine {
namespace {

CheckpointTracker ledger_with(CheckpointInterval interval) { return {{.interval = interval}, {}}; }

void take_checkpoint(CheckpointTracker& ledger, std::uint64_t bytes, double seconds, Seconds now,
                     std::uint64_t compression = 1) {
  ledger.begin({}, {Attempt(1)}, bytes);
  ledger.on_written(WorkerId(0),
                    {.files = {"file"}, .bytes = bytes / compression, .seconds = seconds});
  ledger.begin_commit();
  ledger.commit(now);
}

BOOST_AUTO_TEST_SUITE(checkpoint_intervals)

BOOST_AUTO_TEST_CASE(a_count_falls_on_its_multiples_but_not_on_superstep_zero) {
  const CheckpointTracker ledger = ledger_with(EverySupersteps{3});
  for (std::uint64_t superstep = 0; superstep < 8; ++superstep) {
    BOOST_TEST(ledger.due(superstep, 0, Seconds(1000)) == (superstep == 3 || superstep == 6));
  }
}

BOOST_AUTO_TEST_CASE(a_period_counts_from_the_last_commit) {
  CheckpointTracker ledger = ledger_with(Seconds(30));
  BOOST_TEST(!ledger.due(1, 0, Seconds(29)));
  BOOST_TEST(ledger.due(1, 0, Seconds(30)));
  take_checkpoint(ledger, 0, 1, Seconds(35));
  BOOST_TEST(!ledger.due(2, 0, Seconds(64)));
  BOOST_TEST(ledger.due(2, 0, Seconds(65)));
}

BOOST_AUTO_TEST_CASE(automatic_checkpoints_keep_their_measured_cost_under_two_percent) {
  constexpr std::uint64_t kBytes = 1'000'000'000;
  CheckpointTracker ledger = ledger_with(AutomaticCheckpoints{});
  take_checkpoint(ledger, kBytes, 2, Seconds(10));
  BOOST_TEST(!ledger.due(2, kBytes, Seconds(109)));
  BOOST_TEST(ledger.due(2, kBytes, Seconds(111)));
  BOOST_TEST(ledger.due(2, kBytes / 10, Seconds(21)));
}

BOOST_AUTO_TEST_CASE(state_that_compresses_or_was_underrated_does_not_make_checkpoints_rarer) {
  constexpr std::uint64_t kBytes = 134'000'000;
  for (const std::uint64_t reported : {kBytes, std::uint64_t{0}}) {
    CheckpointTracker ledger = ledger_with(AutomaticCheckpoints{});
    take_checkpoint(ledger, reported, 0.1, Seconds(0), 100);
    BOOST_TEST(!ledger.due(2, kBytes, Seconds(4.9)));
    BOOST_TEST(ledger.due(2, kBytes, Seconds(5.1)));
  }
}

BOOST_AUTO_TEST_CASE(automatic_checkpoints_are_ten_minutes_apart_unless_one_takes_over_a_minute) {
  constexpr std::uint64_t kBytes = 500'000'000'000;
  CheckpointTracker ledger = ledger_with(AutomaticCheckpoints{});
  BOOST_TEST(ledger.due(1, kBytes, Seconds(600)));
  for (const auto& [cost, interval] : {std::pair(50, 600), {90, 900}}) {
    take_checkpoint(ledger, kBytes, cost, Seconds(0));
    BOOST_TEST(!ledger.due(2, kBytes, Seconds(interval - 1)));
    BOOST_TEST(ledger.due(2, kBytes, Seconds(interval + 1)));
  }
}

BOOST_AUTO_TEST_CASE(the_first_checkpoint_of_a_cluster_may_cost_a_tenth_of_the_time_so_far) {
  constexpr std::uint64_t kBytes = 3'996'000'000;  // Ten seconds for one host.
  BOOST_TEST(!ledger_with(AutomaticCheckpoints{}).due(1, kBytes, Seconds(499)));
  const CheckpointTracker four_hosts({}, {}, 4);
  BOOST_TEST(!four_hosts.due(1, kBytes, Seconds(24)));
  BOOST_TEST(four_hosts.due(1, kBytes, Seconds(26)));
  const CheckpointTracker resumed({}, {Checkpoint{}}, 4);
  BOOST_TEST(!resumed.due(1, kBytes, Seconds(499)));
}

BOOST_AUTO_TEST_CASE(automatic_checkpoints_are_half_a_second_apart_however_cheap) {
  CheckpointTracker ledger = ledger_with(AutomaticCheckpoints{});
  take_checkpoint(ledger, 10, 1e-6, Seconds(1));
  BOOST_TEST(!ledger.due(2, 10, Seconds(1.4)));
  BOOST_TEST(ledger.due(2, 10, Seconds(1.5)));
}

BOOST_AUTO_TEST_CASE(an_abandoned_checkpoint_is_due_again_at_once_but_a_failed_one_is_not) {
  CheckpointTracker ledger = ledger_with(Seconds(30));
  ledger.begin({}, {Attempt(1)});
  ledger.abandon();
  BOOST_TEST(ledger.due(2, 0, Seconds(1)));
  ledger.begin({}, {Attempt(2)});
  ledger.fail(Seconds(40));
  BOOST_TEST(!ledger.due(3, 0, Seconds(69)));
  BOOST_TEST(ledger.due(3, 0, Seconds(70)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
