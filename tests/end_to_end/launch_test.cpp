// What a job may do about its launch, its folders, and --wrap.

#include <sys/wait.h>

#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

// It stays between the node supervisor and the worker process, as a container runner does.
constexpr const char* kWaitingWrapper =
    R"( --wrap "sh -c 'echo x >>wrapped; \"\$@\"; exit \$?' sh")";

BOOST_FIXTURE_TEST_SUITE(launch, TallyBench)

BOOST_AUTO_TEST_CASE(the_hook_sets_parameters_and_inputs_for_every_worker) {
  folder.write("pointer", "see start\n");
  const Ended ended = shell("gzip -c pointer | " + tally("- --steps 0 --fault kill:1@2"));
  BOOST_TEST((ended.status == 0 && output() == right_output("start --steps 4")), ended.messages);
  BOOST_TEST(ask("status")["parameters"]["steps"] == "4");
  BOOST_TEST(ended.all("run_started").at(0)["expected_supersteps"] == 4);
  folder.write("pointer", "see start\n");
  BOOST_TEST(shell(tally("pointer -o start")).says("the job reads that file"));
  BOOST_TEST(read_text(folder / "start") == "4\n");
}

BOOST_AUTO_TEST_CASE(the_hook_refuses_or_skips_a_run_before_any_work) {
  folder.write("start", "refuse\n");
  expect_error(shell(tally("start")), 2, {"the start is unfit"});
  folder.write("start", "-1\n");
  expect_error(shell(tally("start --steps 0")), 2, {"--steps needs"});
  folder.write("start", "skip\n");
  const Ended ended = shell(tally("start"));
  expect_error(ended, 0, {"skipped: there is nothing new"});
  BOOST_TEST((ended.all("worker_started").empty() && left_at_home().empty()));
}

BOOST_AUTO_TEST_CASE(a_parameter_takes_the_place_of_an_option_that_is_not_reserved) {
  const Ended ended = shell(tally("start --nodes 7"));
  BOOST_TEST((ended.status == 0 && ended.report["result"]["nodes"] == 7), ended.messages);
}

BOOST_AUTO_TEST_CASE(each_attempt_has_a_new_temporary_folder_and_the_lasting_one) {
  folder.write("folders", "");
  BOOST_TEST(
      shell(tally("start --name n --bug throw --checkpoint-every 2 --fault kill:1@3")).status == 1);
  BOOST_TEST(read_text(folder / "folders") == "0 0 0 1 ");
  const auto is_temporary = [](const std::string& file) { return contains(file, "/temporary/"); };
  BOOST_TEST(std::ranges::count_if(left_at_home(), is_temporary) == 1);
  BOOST_TEST(shell("\"${E}2\" resume n").status == 0);
  BOOST_TEST(read_text(folder / "folders") == "0 0 0 1 0 2 ");
  BOOST_TEST(is_empty(folder / "home/runs"));
}

BOOST_AUTO_TEST_CASE(the_lasting_folder_outlives_a_failure_before_any_checkpoint) {
  folder.write("folders", "");
  for (const char* words : {"", "", "--fresh"})
    shell(tally(std::string("start --bug throw --checkpoint-every 1h ") + words));
  BOOST_TEST(read_text(folder / "folders") == "0 0 0 1 0 0 ");
  // No start has the epoch, and so the names of files, of an earlier one.
  auto logs = left_at_home();
  std::erase_if(logs, [](const auto& file) { return file.extension() != ".log"; });
  BOOST_TEST(!logs.empty());
  for (const auto& log : logs) BOOST_TEST(contains(log.filename(), "-e3.0-"), log);
}

BOOST_AUTO_TEST_CASE(every_worker_process_starts_through_the_wrapper) {
  const std::string job = "mixer --workers 2";
  for (const std::string fault : {"kill", "crash"}) {
    const Ended ended = run(job + " --processes 2 --fault " + fault + ":1@4" + kWaitingWrapper);
    expect_right(ended, job);
    const std::string cause = ended.report["recoveries"].at(0)["cause"];
    BOOST_TEST(contains(cause, fault == "kill" ? "SIGKILL" : "SIGSEGV"), cause);
    BOOST_TEST(read_text(folder / "wrapped").starts_with("x\nx\nx\n"));
    remove(folder / "wrapped");
  }
  expect_right(run(job + " --wrap 'A=1 nice -n 1'"), job);
  expect_error(run(job + " --wrap no-such-program"), 1,
               {"no-such-program", "--wrap exited with status 127"});
  expect_error(run(job + " --wrap nice --processes 0"), 2, {"--wrap needs worker processes"});
}

BOOST_AUTO_TEST_CASE(a_frozen_process_below_a_wrapper_is_killed_with_it) {
  const std::string job = "mixer --workers 2";
  const auto running =
      start_held(job + " --processes 2 --heartbeat-timeout 1s --fault freeze:1@4" + kWaitingWrapper,
                 "finish", 2);
  // As an orphan it has become this process's child.
  siginfo_t orphan{};
  BOOST_TEST_REQUIRE(::waitid(P_PGID, running->pid(), &orphan, WEXITED) == 0);
  BOOST_TEST((orphan.si_pid != running->pid() && orphan.si_status == SIGKILL));
  release("finish");
  expect_right(running->wait(), job);
}

BOOST_AUTO_TEST_CASE(no_process_below_a_wrapper_outlives_a_killed_root) {
  const auto running = start_held(std::string("mixer --workers 4") + kWaitingWrapper, "3");
  running->signal_root(SIGKILL);
  BOOST_TEST(running->wait().status == 137);
}

BOOST_AUTO_TEST_CASE(a_fault_reaches_the_root_from_below_a_wrapper) {
  const std::string job = "mixer --workers 2 --fault kill-root:1@4";
  BOOST_TEST(run(job + kWaitingWrapper).status == 137);
}

BOOST_AUTO_TEST_CASE(a_wrapped_program_may_have_any_name) {
  copy_file(std::filesystem::path(shell("printf %s \"$T\"").standard_output), folder / "a b;'$x");
  const Ended ended = shell(R"(exec "./a b;'\$x" run mixer --workers 2 --wrap nice)");
  BOOST_TEST((ended.standard_output == undisturbed("mixer --workers 2")), ended.messages);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
