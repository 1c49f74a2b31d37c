#include "understudy/check.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <iostream>
#include <set>
#include <sstream>

#include "jobs/pagerank.hpp"
#include "runs/check/crash_plan.hpp"
#include "tests/runs/check/faulty_jobs.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using Verdict = CheckResult::Verdict;

void expect(const CheckResult& result, Verdict verdict, int superstep, int worker,
            const char* part) {
  BOOST_TEST_CONTEXT(result.message) {
    BOOST_TEST((result.verdict == verdict));
    BOOST_TEST(result.superstep.value_or(-1) == superstep);
    BOOST_TEST(result.worker.value_or(-1) == worker);
    BOOST_TEST(has(result.message, part));
  }
}

struct Relays : Actor<> {
  ArraySum<double> sums{this, "sums"};
  void superstep(Step& step) override {
    sums.add(std::vector<double>(10'000, (*sums).empty() ? worker() : (*sums).front()));
    step.snapshot().write_row({"sums"}, (*sums).size());
    if (step.number() == 2) step.halt();
  }
  void finish(Output& output) override { output.result("sum", (*sums).back()); }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(test_kit)

BOOST_AUTO_TEST_CASE(a_sound_job_passes_every_crash) {
  const CheckResult result = check<Ring>();
  BOOST_TEST(result.ok(), result.message);
  // Three workers; loading, five supersteps and finishing; four checkpoints.
  BOOST_TEST(result.crashes == 3 * (7 + 4));
  BOOST_TEST(!result.superstep);
  BOOST_TEST(!has(result.message, "sample"));
}

BOOST_AUTO_TEST_CASE(graph_jobs_large_aggregates_snapshots_and_idle_noise_are_no_findings) {
  const TemporaryFolder folder;
  const std::string graph = folder.write("graph.txt", "1 2\n2 3\n3 1\n3 4\n4 5\n5 2\n");
  for (const CheckResult& result : {check<PageRank>({graph, "--iterations=2", "--workers=2"}),
                                    check<Relays>(), check<TimesItself>({"--workers=1"})}) {
    BOOST_TEST(result.ok(), result.message);
  }
}

BOOST_AUTO_TEST_CASE(a_forgotten_member_is_named_by_superstep_and_worker) {
  const CheckResult result = check<ForgetsMember>();
  expect(result, Verdict::kDiffersAfterCrash, 5, 1, "declare it as a State");
  BOOST_TEST(has(result.message, "checkpoint of superstep 3"), result.message);
}

BOOST_AUTO_TEST_CASE(a_rollback_does_not_hide_a_replay_that_differs) {
  const RunResult hidden = run<ForgetsWhatItSends>({"--checkpoint-every=2", "--fault=throw:1@3"});
  BOOST_TEST(hidden.ok());
  BOOST_TEST(hidden.recoveries.at(0).global);
  expect(check<ForgetsWhatItSends>(), Verdict::kDiffersAfterCrash, 1, 0, "other messages");
}

BOOST_AUTO_TEST_CASE(a_difference_is_traced_to_the_state_in_which_it_first_shows) {
  expect(check<ForgetsWhatFeedsState>(), Verdict::kDiffersAfterCrash, 3, 0, "the state 'total'");
  expect(check<ReloadsWrongly>(), Verdict::kDiffersAfterCrash, 0, 0, "a reload that");
}

BOOST_AUTO_TEST_CASE(a_difference_in_a_result_an_output_or_a_snapshot_alone_is_found) {
  expect(check<ForgetsWhatItReports>(), Verdict::kDiffersAfterCrash, 4, 0, "the result 'steps'");
  expect(check<ForgetsWhatItWritesAside>(), Verdict::kDiffersAfterCrash, 4, 0, "output 'a/side.x'");
  expect(check<ForgetsWhatItSnapshots>(), Verdict::kDiffersAfterCrash, 2, 0, "the snapshot");
}

BOOST_AUTO_TEST_CASE(a_job_that_fails_or_never_ends_after_a_restore_is_found) {
  BOOST_TEST(has(check<ForgetsWhatItLoaded>().message, "the run failed"));
  expect(check<ForgetsWhenToHalt>(), Verdict::kDiffersAfterCrash, 3, 0, "vote to halt");
}

BOOST_AUTO_TEST_CASE(a_job_that_differs_without_faults_is_told_apart) {
  const CheckResult result = check<SendsTheClock>();
  expect(result, Verdict::kNotDeterministic, 2, 2, "without any fault");
  BOOST_TEST(result.crashes == 0);
  expect(check<CountsThreads>(), Verdict::kNotDeterministic, 1, 0, "--threads 3 in place of 1");
}

BOOST_AUTO_TEST_CASE(with_recorded_calls_replays_are_still_compared) {
  const CheckResult result = check<RecordsTheClock>({"--workers=2"});
  BOOST_TEST((result.ok() && has(result.message, "Recorded calls")), result.message);
  expect(check<RecordsTheClockAndForgets>(), Verdict::kDiffersAfterCrash, 1, 0, "other messages");
}

BOOST_AUTO_TEST_CASE(only_real_kills_find_a_static) {
  BOOST_TEST(check<KeepsStatic>({"--workers=2"}).ok());
  expect(check<ServedKeepsStatic>({"--workers=2"}), Verdict::kDiffersAfterCrash, 2, 1, "static");
}

BOOST_AUTO_TEST_CASE(the_command_kills_and_exits_1_with_its_finding) {
  std::array<std::string, 3> words{"program", "check", "--workers=2"};
  std::array<char*, 3> argv{words[0].data(), words[1].data(), words[2].data()};
  std::ostringstream said;
  std::streambuf* const standard_output = std::cout.rdbuf(said.rdbuf());
  const int status = understudy::main<ServedKeepsStatic>(argv.size(), argv.data());
  std::cout.rdbuf(standard_output);
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, SIG_DFL));
  BOOST_TEST(status == 1);
  BOOST_TEST(has(said.str(), "Worker 1 was killed in superstep 2"), said.str());
}

BOOST_AUTO_TEST_CASE(a_long_job_is_sampled_and_says_so) {
  const CheckResult result = check<Ring>({"--rounds=50", "--max-crashes=6"});
  BOOST_TEST(result.ok(), result.message);
  BOOST_TEST(result.crashes == 6);
  BOOST_TEST(has(result.message, "sample of 309"), result.message);
}

BOOST_AUTO_TEST_CASE(a_plan_fills_its_cap_with_distinct_crashes_up_to_the_end) {
  for (const std::uint32_t workers : {1U, 2U, 5U}) {
    for (const std::uint64_t supersteps : {1U, 2U, 7U, 1000U}) {
      for (const std::uint64_t most : {1U, 10U, 33U, 200U}) {
        const engine::CrashPlan plan = engine::plan_crashes(workers, supersteps, most);
        std::set<std::tuple<std::uint32_t, engine::Place, bool>> distinct;
        std::set<std::uint32_t> struck;
        std::uint64_t last = 0;
        for (const engine::Crash& crash : plan.crashes) {
          distinct.emplace(crash.worker.value, crash.place, crash.checkpoint.has_value());
          struck.insert(crash.worker.value);
          BOOST_TEST(crash.place.superstep - last <= 2 + 2 * (supersteps + 2) / most);
          last = crash.place.superstep;
        }
        BOOST_TEST(distinct.size() == std::min(most, plan.possible));
        BOOST_TEST(last == supersteps);
        if (most >= 10) BOOST_TEST(struck.size() == workers);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_job_that_cannot_run_is_neither_sound_nor_a_finding) {
  for (const auto& [result, part] :
       {std::pair(check<PageRank>({"absent.txt"}), "cannot read absent.txt"),
        {check<Ring>({"--fault", "throw:0@1"}), "--fault"},
        {check<Ring>({"--max-crashes", "0"}), "--max-crashes"},
        {check<Ring>({"--processes", "2"}), "understudy::serve"}}) {
    BOOST_TEST((result.verdict == Verdict::kCannotRun && has(result.message, part)),
               result.message);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing

// This program serves some of its jobs, as a user's may.
int main(int argc, char** argv) {
  using namespace understudy::testing;
  understudy::serve<ServedRing, ServedKeepsStatic>();
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
