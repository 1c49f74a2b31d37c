// Stopping a run, taking it up again, and when not to.

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kThreeRankers = "pagerank graph.txt --iterations 12 --workers 3";
const std::string kInterrupted = " --checkpoint-every 2 --fault kill-root:0@9";

struct Stops : Bench {
  /// Stops a run by SIGTERM in superstep 5, or soon after.
  Ended stop(const std::string& command, int workers = 4) {
    const auto running = start_held(command + " --pause 20 --steps 40", "5", workers);
    running->signal_root(SIGTERM);
    await_stopping(*running);
    release("5");
    Ended ended = running->wait();
    const bool fresh = contains(command, "--fresh");
    expect_error(ended, 75,
                 {fresh ? "the same command without --fresh resumes" : "the same command resumes"});
    return ended;
  }

  Ended resume(const std::string& command) { return run(command + " --pause 20 --steps 40"); }

  static void await_stopping(const Running& running) {
    await("the signal to be heard", [&] { return contains(running.messages(), "stopping"); });
  }
};

BOOST_FIXTURE_TEST_SUITE(resume, Stops)

BOOST_AUTO_TEST_CASE(sigterm_checkpoints_and_the_same_command_resumes_with_no_work_repeated) {
  for (const char* layout : {" --processes 2", " --processes 0 --recovery global"}) {
    begin_trace();
    const Ended stopped = stop(kMixer + layout);
    BOOST_TEST(stopped.report.at("status") == "stopped");
    BOOST_TEST(stopped.report.at("checkpoint") >= 6);
    const Ended resumed = resume(kMixer + layout);
    expect_right(resumed, kMixer + " --steps 40");
    BOOST_TEST(resumed.report.at("resumed_from") == stopped.report.at("checkpoint"));
    BOOST_TEST(resumed.says("resuming from"), resumed.messages);
    BOOST_TEST(repeaters().empty());
  }
}

BOOST_AUTO_TEST_CASE(ctrl_c_reaches_every_process_and_is_still_one_orderly_stop) {
  const auto running = start_held(kInPairs + " --pause 20 --steps 40", "5");
  running->signal_group(SIGINT);
  await_stopping(*running);
  release("5");
  const Ended stopped = running->wait();
  expect_error(stopped, 75, {});
  BOOST_TEST(stopped.report.at("failures").empty());
  BOOST_TEST(stopped.report.at("checkpoint") >= 6);
}

BOOST_AUTO_TEST_CASE(a_second_signal_stops_at_once_and_keeps_the_last_checkpoint) {
  for (const char* layout : {" --processes 2", " --processes 0"}) {
    const std::string command = kMixer + layout + " --checkpoint-every 2";
    const auto running = start_held(command, "7");
    running->signal_root(SIGTERM);
    await_stopping(*running);
    running->signal_root(SIGINT);
    expect_error(running->wait(), 75, {});
    release("7");
    const Ended resumed = run(command);
    expect_right(resumed, kMixer);
    BOOST_TEST(resumed.report.at("resumed_from") >= 4);
  }
}

BOOST_AUTO_TEST_CASE(a_stop_while_loading_leaves_nothing) {
  const auto running = start_held(kInPairs, "load");
  running->signal_root(SIGTERM);
  expect_error(running->wait(), 75, {"starts again"});
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_run_resumes_after_its_root_was_killed_on_any_layout) {
  write_graph();
  for (const std::string& job : {kMixer, kThreeRankers}) {
    expect_error(run(job + kInterrupted), 128 + SIGKILL, {});
    const Ended resumed = run(job + " --processes 3 --threads 2 --fault kill:1@10");
    expect_right(resumed, job);
    BOOST_TEST(resumed.report.at("resumed_from") >= 6);
  }
}

BOOST_AUTO_TEST_CASE(a_run_resumes_with_its_stored_worker_count) {
  // With no --workers, --processes raises the count past any default.
  expect_error(run("mixer --processes 17 --messages 1" + kInterrupted), 128 + SIGKILL, {});
  const Ended resumed = run("mixer --processes 1 --messages 1");
  expect_right(resumed, "mixer --workers 17 --messages 1");
  BOOST_TEST(!resumed.report.at("resumed_from").is_null());
}

BOOST_AUTO_TEST_CASE(a_failed_run_resumes_once_its_cause_is_gone) {
  const std::string command = kInPairs + " --checkpoint-every 2 --bug fatal --bug-times 1";
  expect_error(run(command), 1, {"the same command resumes"});
  const Ended resumed = run(command);
  expect_right(resumed, kMixer);
  BOOST_TEST(resumed.report.at("resumed_from") >= 2);
}

BOOST_AUTO_TEST_CASE(a_partial_run_stays_partial_when_it_is_resumed) {
  const std::string command =
      "montecarlo --workers 4 --tolerate-workers 1 --bug throw --bug-at 1 --bug-times 3";
  expect_error(run(command + kInterrupted), 128 + SIGKILL, {});
  BOOST_TEST(run(command).report.at("status") == "partial");
}

BOOST_AUTO_TEST_CASE(fresh_starts_again) {
  run(kInPairs + kInterrupted);
  const Ended ended = run(kInPairs + " --fresh");
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("resumed_from").is_null());
}

BOOST_AUTO_TEST_CASE(other_parameters_make_another_run_and_leave_the_first_to_be_resumed) {
  run(kInPairs + kInterrupted);
  BOOST_TEST(run(kInPairs + " --messages 3").report.at("resumed_from").is_null());
  BOOST_TEST(output() == undisturbed(kMixer + " --messages 3"));
  BOOST_TEST(!run(kInPairs).report.at("resumed_from").is_null());
}

BOOST_AUTO_TEST_CASE(a_named_directory_with_another_runs_checkpoints_is_refused) {
  write_graph();
  const std::string job = kThreeRankers + " --run-dir run";
  run(job + kInterrupted);
  const auto stored = files_in("run/checkpoints");
  expect_error(run(job + " --damping 0.5"), 2,
               {"--damping was '0.85' and is now '0.5'", "--fresh"});
  expect_error(run(job + " --workers 2"), 2, {"--workers was 3 and is now 2"});
  expect_error(run(kMixer + " --run-dir run"), 2, {"the job was pagerank and is now mixer"});
  // Neither its size nor its time of modification gives this change away.
  shell(
      "cp -p graph.txt old.txt; printf 1 | dd of=graph.txt conv=notrunc; "
      "touch -r old.txt graph.txt");
  expect_error(run(job), 2, {"graph.txt has changed"});
  BOOST_TEST((files_in("run/checkpoints") == stored));
  write_graph();
  expect_right(run(job + " --fresh"), kThreeRankers);
}

BOOST_AUTO_TEST_CASE(a_run_without_recovery_leaves_a_stored_run_alone) {
  for (const char* place : {" --run-dir run", ""}) {
    run(kInPairs + place + kInterrupted);
    const Ended off = run(kInPairs + place + " --recovery off --fresh");
    BOOST_TEST(output() == undisturbed(kMixer));
    BOOST_TEST(off.report.at("resumed_from").is_null());
    const Ended resumed = run(kInPairs + place);
    expect_right(resumed, kMixer);
    BOOST_TEST(!resumed.report.at("resumed_from").is_null());
  }
}

BOOST_AUTO_TEST_CASE(a_named_directory_in_use_is_refused_with_its_holder) {
  const auto first = start_held(kInPairs + " --run-dir run", "5");
  expect_error(run(kInPairs + " --run-dir ./run/ --fresh"), 2,
               {"in use", "process " + std::to_string(first->pid())});
  release("5");
  expect_right(first->wait(), kMixer);
  BOOST_TEST(!exists(folder / "run"));
}

BOOST_AUTO_TEST_CASE(one_command_run_twice_at_once_gets_two_directories) {
  const auto first = start_held(kInPairs, "5");
  const auto second = start_held(kInPairs, "5");
  const Json start{{"event", "run_started"}};
  BOOST_TEST(first->await_event(start).at("run_dir") != second->await_event(start).at("run_dir"));
  release("5");
  BOOST_TEST(first->wait().status == 0);
  expect_right(second->wait(), kMixer);
}

BOOST_AUTO_TEST_CASE(success_removes_what_the_run_made_and_only_that) {
  shell(
      "mkdir -p run/logs run/parts run/failures && "
      "touch run/notes run/logs/today.log run/parts/a.part run/failures/1.txt");
  const auto users = files_in("run");
  run(kInPairs + " --run-dir run --fault throw:1@3" + kInterrupted);
  expect_right(run(kInPairs + " --run-dir run --fault kill:1@finish"), kMixer);
  BOOST_TEST((files_in("run") == users));
  BOOST_TEST(!exists(folder / "run/checkpoints"));
}

BOOST_AUTO_TEST_CASE(only_the_newest_checkpoints_are_kept) {
  for (const std::size_t kept : {1, 3}) {
    stop(kInPairs + " --run-dir run --fresh --checkpoint-every 1 --keep-checkpoints " +
         std::to_string(kept));
    std::size_t of_worker_0 = 0;
    for (const auto& file : files_in("run/checkpoints")) {
      of_worker_0 += contains(file.filename(), "w0-") && file.extension() == ".checkpoint" ? 1 : 0;
    }
    // The one that the last commit made needless goes at the next barrier.
    BOOST_TEST((of_worker_0 == kept || of_worker_0 == kept + 1), of_worker_0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
