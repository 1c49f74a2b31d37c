// One worker of a failed run, run again alone.

#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

// The command that the failed run has printed.
std::string advice_of(const Ended& failed) { return text_after(failed, "debugger: "); }

BOOST_FIXTURE_TEST_SUITE(replay, TallyBench)

BOOST_AUTO_TEST_CASE(a_failure_comes_again_with_the_same_state) {
  for (const std::string options :
       {"--checkpoint-every 3", "--checkpoint-every 1h", "--processes 0", "--no-registry",
        "--scratch-dir scratch", "--load-bytes 8000000"}) {
    const Ended failed = shell(tally("start --bug throw --fresh " + options));
    const auto files = left_at_home();
    const Ended again = shell("cd / && exec " + advice_of(failed));
    BOOST_TEST((again.status == 1 && again.says(failed.report["error"])), options
                                                                              << "\n"
                                                                              << again.messages);
    BOOST_TEST(!again.says("warning"));
    BOOST_TEST((left_at_home() == files && !exists(folder / "out.tsv")));
  }
}

BOOST_AUTO_TEST_CASE(a_pipe_is_kept_until_a_checkpoint_stands_in_for_it) {
  const Ended failed = shell("echo 4 | " + tally("- --bug throw --checkpoint-every 1h"));
  BOOST_TEST(shell(advice_of(failed)).says(failed.report["error"]));
  ask("clean");
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_crash_comes_again_in_the_one_process) {
  const Ended failed = shell(tally("start --bug crash --checkpoint-every 2 --load-bytes 8000000"));
  remove(folder / "start");
  const Ended again = shell("exec " + advice_of(failed));
  BOOST_TEST(again.status == 128 + SIGSEGV, again.messages);
}

BOOST_AUTO_TEST_CASE(any_worker_replays_up_to_a_superstep_and_with_a_mended_build) {
  const Ended failed = shell(tally("start --name bug --bug throw --checkpoint-every 1h"));
  const Ended other = shell("\"${E}1\" replay bug --worker 2 --until 4");
  BOOST_TEST(
      (other.status == 0 && other.says("ended in superstep 4") && !other.says("superstep 5")));
  int repeated = 0;
  for (const Json& note : failed.all("note")) {
    const std::string text = note["text"];
    repeated += text.starts_with("worker 2, superstep 4") && other.says(text.substr(10)) ? 1 : 0;
  }
  BOOST_TEST(repeated == 1, other.messages);
  BOOST_TEST(
      shell("\"${E}2\" replay bug --worker 1").says("did not fail; it ended in superstep 7"));
  expect_error(shell("\"${E}3\" replay bug --worker 1"), 2, {"the state 'ledger'"});
  expect_error(shell("\"${E}1\" replay bug --worker 3"), 2, {"has no worker 3"});
}

BOOST_AUTO_TEST_CASE(a_graph_job_reloads_its_partition_alone) {
  write_graph();
  shell("gzip graph.txt");
  const Ended failed =
      run("pagerank graph.txt.gz --workers 3 --checkpoint-every 1h --fault fatal:2@5");
  const Ended again = shell(advice_of(failed));
  BOOST_TEST((again.status == 0 && again.says("ended in superstep 5") && !again.says("warning")),
             again.messages);
}

BOOST_AUTO_TEST_CASE(what_was_not_kept_is_named) {
  BOOST_TEST(!shell(tally("start --name bug --bug throw --recovery global")).says(" replay "));
  expect_error(shell("\"${E}1\" replay bug --worker 1"), 2, {"--recovery confined"});
  shell(tally("start --name bug --bug throw --fresh --checkpoint-every 1h"));
  for (const auto& file : left_at_home()) {
    if (file.extension() == ".log") remove(file);
  }
  expect_error(shell("\"${E}1\" replay bug --worker 1"), 2, {"the log of worker 1 lacks"});
}

BOOST_AUTO_TEST_CASE(a_job_that_is_not_deterministic_is_pointed_out) {
  run("gambler --workers 2 --name dice --bug fatal --checkpoint-every 1h");
  BOOST_TEST(
      shell("\"$T\" replay dice --worker 1").says("warning: superstep 0 sent other messages"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
