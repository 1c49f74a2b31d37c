// Outcomes that would look right and not be: faults that never fire, and older snapshots.

#include <boost/test/unit_test.hpp>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

struct Outcomes : Bench {
  /// The names in a sub-folder that start with "out.", with a space after each.
  std::string outputs_in(const std::string& name) {
    return shell("cd " + name + " && printf '%s ' $(ls | grep '^out\\.')").standard_output;
  }
};

BOOST_FIXTURE_TEST_SUITE(misleading, Outcomes)

BOOST_AUTO_TEST_CASE(a_fault_that_never_fires_is_a_warning) {
  const Ended ended =
      run(kInPairs + " --fault kill:1@3 --fault kill:1@99 --fault throw:3@9.replay --quiet");
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report["warnings"].size() == 2U);
  BOOST_TEST((ended.says("--fault kill:1@99 never fired") &&
              ended.says("--fault throw:3@9.replay never fired")),
             ended.messages);
}

BOOST_AUTO_TEST_CASE(top_is_refused_before_the_work_of_a_job_without_such_rows) {
  folder.write("table.csv", "a,b\n1,0\n2,1\n");
  for (const std::string job :
       {"heat", "kmeans table.csv --clusters 1", "logreg table.csv --label b"}) {
    const Ended ended = run(job + " --top 3");
    expect_error(ended, 2, {"--top needs rows of an id and a value"});
    BOOST_TEST(ended.all("worker_started").empty());
  }
}

BOOST_AUTO_TEST_CASE(an_older_runs_snapshots_are_moved_aside_and_a_resumed_run_keeps_its_own) {
  run(kInPairs + " --snapshots 3");
  shell("touch out.7.tsv out.000003.csv out.mine.tsv");
  const std::string command = kInPairs + " --snapshots 4 --steps 9 --checkpoint-every 2";
  BOOST_TEST(run(command + " --fault fatal:0@7").says("moved 4 older snapshots"));
  const Ended resumed = run(command);
  BOOST_TEST((resumed.says("resuming from") && !resumed.says("older snapshot")), resumed.messages);
  BOOST_TEST(outputs_in(".") ==
             "out.000000.tsv out.000003.csv out.000004.tsv out.000008.tsv out.7.tsv out.mine.tsv "
             "out.tsv out.tsv.older ");
  BOOST_TEST(outputs_in("out.tsv.older") ==
             "out.000000.tsv out.000003.tsv out.000006.tsv out.000009.tsv ");
}

BOOST_AUTO_TEST_CASE(a_resumed_run_moves_the_snapshots_that_another_run_made_in_between) {
  const std::string command = kInPairs + " --snapshots 4 --steps 9 --checkpoint-every 2";
  run(command + " --fault fatal:0@7");
  run(kInPairs + " --snapshots 3");
  BOOST_TEST(run(command).says("resuming from"));
  BOOST_TEST(outputs_in(".") == "out.000008.tsv out.tsv out.tsv.older out.tsv.older-2 ");
  BOOST_TEST(outputs_in("out.tsv.older") == "out.000000.tsv out.000004.tsv ");
  BOOST_TEST(outputs_in("out.tsv.older-2") ==
             "out.000000.tsv out.000003.tsv out.000006.tsv out.000009.tsv ");
  BOOST_TEST(shell("ls -A | grep understudy-snapshots").standard_output.empty());
}

BOOST_AUTO_TEST_CASE(a_file_that_is_only_named_like_a_snapshot_is_never_replaced) {
  for (const char* text : {"first", "second"}) {
    folder.write("out.20240131.tsv", text);
    run(kInPairs + " --snapshots 3");
  }
  BOOST_TEST(shell("cat out.tsv.older*/out.20240131.tsv | wc -c").standard_output == "11\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
