// What is retried and what is not, how faults are noticed, and what is no fault.

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kMonteCarlo = "montecarlo --workers 4 --processes 4";

const std::map<std::string, std::string> kPlaces{
    {"load", "while loading"}, {"5", "in superstep 5"}, {"finish", "while writing the output"}};

// The passing of time is the very thing that must do no harm here.
void outlast_two_seconds() { std::this_thread::sleep_for(std::chrono::seconds(3)); }

struct Bugs : Bench {
  Ended run_bug(const std::string& options) {
    remove(folder / "strikes");
    return run(kInPairs + " --fresh --run-dir run " + options);
  }
  std::size_t strikes() const { return read_text(folder / "strikes").size(); }
};

BOOST_FIXTURE_TEST_SUITE(supervision, Bugs)

BOOST_AUTO_TEST_CASE(transient_errors_are_retried_in_every_hook) {
  for (const char* place : {"load", "prepare", "5", "finish"}) {
    BOOST_TEST_INFO_SCOPE(place);
    expect_right(run_bug(std::string("--bug transient --bug-times 4 --bug-at ") + place), kMixer);
    BOOST_TEST(strikes() == 4U);
  }
}

BOOST_AUTO_TEST_CASE(fatal_errors_and_bad_input_fail_at_once_in_every_hook) {
  for (const auto& [place, words] : kPlaces) {
    BOOST_TEST_INFO_SCOPE(place);
    expect_error(run_bug("--bug fatal --bug-at " + place), 1,
                 {"worker 1", words, "the model diverged"});
    BOOST_TEST(strikes() == 1U);
    const Ended refused = run_bug("--bug input --bug-at " + place);
    expect_error(refused, 2, {"data.txt:12: no "});
    BOOST_TEST(refused.report.at("error") == "data.txt:12: no \uFFFD number");
    BOOST_TEST(strikes() == 1U);
  }
  expect_error(run(kInPairs + " --fault fatal:2@3"), 1, {"worker 2", "superstep 3"});
}

BOOST_AUTO_TEST_CASE(a_bug_that_strikes_each_time_ends_the_run_and_is_located) {
  const std::map<std::string, std::string> causes{
      {"throw", "index 9 of 3"}, {"segfault", "SIGSEGV"}, {"exit", "status 3"}};
  for (const auto& [bug, cause] : causes) {
    for (const auto& [place, words] : kPlaces) {
      BOOST_TEST_INFO_SCOPE(bug << " at " << place);
      const Ended ended = run_bug(std::string("--bug ").append(bug).append(" --bug-at ") + place);
      expect_error(ended, 1, {});
      const std::string error = ended.report.at("error");
      BOOST_TEST((contains(error, cause) && contains(error, words)), error);
      // A process that leaves by _Exit cannot say which of its workers called it.
      BOOST_TEST(contains(error, bug == "exit" ? "1 failed" : "worker 1 failed"), error);
      BOOST_TEST(strikes() == 3U);
      if (bug == "segfault") BOOST_TEST(ended.says("crash_in_job_code"), ended.messages);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_bug_that_strikes_twice_escalates_and_is_survived) {
  const Ended ended = run_bug("--bug throw --bug-times 2");
  expect_right(ended, kMixer);
  std::vector<int> processes;
  for (const Json& start : ended.all("worker_started")) {
    if (start.at("worker") == 1) processes.push_back(start.at("pid"));
  }
  BOOST_TEST_REQUIRE(processes.size() == 3U);
  BOOST_TEST(processes[1] == processes[0]);
  BOOST_TEST(processes[2] != processes[0]);
}

BOOST_AUTO_TEST_CASE(each_failed_attempt_is_kept_with_its_figures_trace_and_output) {
  const Ended ended = run_bug("--bug segfault --checkpoint-every 2");
  int crashes = 0;
  for (const auto& file : files_in("run/failures")) {
    const std::string text = read_text(file);
    if (!contains(text, "of worker 1 failed in superstep 5")) continue;
    ++crashes;
    for (const char* part : {"SIGSEGV", "supersteps computed", "crash_in_job_code", "last words"}) {
      BOOST_TEST(contains(text, part), part << " is not in " << text);
    }
  }
  BOOST_TEST(crashes == 3);
  BOOST_TEST(ended.report.at("failures").size() == files_in("run/failures").size());
  BOOST_TEST(!files_in("run/checkpoints").empty());
  BOOST_TEST(!files_in("run/logs").empty());
}

BOOST_AUTO_TEST_CASE(the_restart_budget_ends_a_run_that_keeps_failing_with_growing_pauses) {
  const Ended ended = run_bug("--bug transient --max-restarts 4");
  expect_error(ended, 1, {"the service is busy", "--max-restarts"});
  BOOST_TEST(strikes() == 5U);
  // From start to start, as a pause may have begun before its failure is told.
  std::vector<double> starts;
  for (const Json& start : ended.all("worker_started")) {
    if (start.at("worker") == 1) starts.push_back(start.at("elapsed"));
  }
  BOOST_TEST(starts.at(4) - starts.at(3) >= 0.1);
}

BOOST_AUTO_TEST_CASE(a_group_restart_counts_once) {
  for (const char* mode : {" --recovery confined", " --recovery global"}) {
    expect_right(run(kInPairs + mode + " --max-restarts 1 --fault kill:0@4"), kMixer);
  }
  expect_error(run(kInPairs + " --max-restarts 1 --fault kill:0@4 --fault kill:0@8"), 1,
               {"--max-restarts"});
}

BOOST_AUTO_TEST_CASE(restarts_from_before_the_window_are_forgiven) {
  expect_right(run(kInPairs + " --pause 5 --max-restarts 1 --restart-window 10ms" +
                   " --fault throw:0@1 --fault throw:0@5 --fault throw:0@9"),
               kMixer);
}

BOOST_AUTO_TEST_CASE(workers_show_their_states_and_attempts) {
  const auto states_of_worker_1 = [](const Ended& ended) {
    std::set<std::string> states;
    for (const Json& change : ended.all("worker_changed")) {
      if (change.at("worker") != 1) continue;
      states.insert(change.at("attempt").dump() + " " + change.at("state").get<std::string>());
    }
    return states;
  };
  const auto confined = states_of_worker_1(run(kInPairs + " --fault kill:1@5"));
  for (const char* state : {"1 loading", "1 running", "1 failed", "2 recovering", "2 done"}) {
    BOOST_TEST(confined.contains(state), state);
  }
  const auto global = states_of_worker_1(run(kInPairs + " --recovery global --fault kill:3@5"));
  BOOST_TEST(global.contains("2 rolling back"));
  start(kInPairs + " --bug hang")
      ->await_event({{"event", "worker_changed"}, {"worker", 0}, {"state", "waiting"}});
}

BOOST_AUTO_TEST_CASE(a_frozen_process_is_found_by_default_and_replaced) {
  begin_trace();
  const Ended ended = run(kInPairs + " --fault freeze:3@6");
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("failures").at(0).at("kind") == "frozen");
  BOOST_TEST(std::ranges::includes(Workers{2, 3}, repeaters()));
}

BOOST_AUTO_TEST_CASE(a_freeze_is_survived_at_every_moment) {
  for (const char* when : {"load", "7.barrier", "4.checkpoint", "finish"}) {
    const Ended ended =
        run(kInPairs + " --checkpoint-every 4 --heartbeat-timeout 0.5 --fault freeze:0@" + when);
    expect_right(ended, kMixer);
    BOOST_TEST(ended.report.at("failures").at(0).at("kind") == "frozen");
  }
}

BOOST_AUTO_TEST_CASE(a_long_superstep_is_no_fault) {
  const auto running = start_held(kInPairs + " --heartbeat-timeout 2", "5");
  outlast_two_seconds();
  release("5");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("failures").empty());
}

BOOST_AUTO_TEST_CASE(suspending_the_whole_run_is_no_fault) {
  const auto running = start_held(kInPairs + " --heartbeat-timeout 2 --superstep-timeout 2", "5");
  running->signal_group(SIGSTOP);
  outlast_two_seconds();
  running->signal_group(SIGCONT);
  hold("6");
  release("5");
  await_held("6");
  release("6");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("failures").empty());
}

BOOST_AUTO_TEST_CASE(job_code_that_hangs_once_is_restarted) {
  for (const char* how : {"--fault hang:1@5", "--bug hang --bug-times 1 --bug-at load",
                          "--bug hang --bug-times 1 --bug-at finish"}) {
    BOOST_TEST_INFO_SCOPE(how);
    const Ended ended = run_bug(std::string("--superstep-timeout 0.7 ") + how);
    expect_right(ended, kMixer);
    BOOST_TEST(ended.report.at("failures").at(0).at("kind") == "hung");
  }
}

BOOST_AUTO_TEST_CASE(job_code_that_always_hangs_ends_the_run) {
  expect_error(run_bug("--bug hang --superstep-timeout 0.7"), 1,
               {"worker 1 failed in superstep 5", "--superstep-timeout"});
  expect_error(run_bug("--bug hang --superstep-timeout 0.7 --processes 0"), 1,
               {"worker 1 failed in superstep 5", "cannot be restarted"});
}

BOOST_AUTO_TEST_CASE(workers_that_keep_failing_are_dropped_and_the_result_is_marked) {
  auto expected = rows_of(undisturbed("montecarlo --workers 4"));
  expected.erase(1);
  for (const char* bug : {"transient", "segfault", "throw --bug-at load", "exit --bug-at finish"}) {
    BOOST_TEST_INFO_SCOPE(bug);
    const Ended ended = run(kMonteCarlo + " --quiet --tolerate-workers 25% --bug " + bug);
    BOOST_TEST(ended.status == 0, ended.messages);
    BOOST_TEST(ended.says("PARTIAL: it lacks worker 1"), ended.messages);
    BOOST_TEST(ended.report.at("status") == "partial");
    BOOST_TEST(ended.report.at("dropped") == Json::array({1}));
    BOOST_TEST(ended.report.at("workers").at(1).at("state") == "dropped");
    BOOST_TEST((rows_of(output()) == expected));
  }
}

BOOST_AUTO_TEST_CASE(tolerance_has_its_limit_and_needs_the_consent_of_the_job) {
  expect_error(run(kMonteCarlo + " --tolerate-workers 1 --bug throw --bug-workers 6"), 1,
               {"index 9 of 3"});
  expect_error(run(kInPairs + " --tolerate-workers 1"), 2, {"--tolerate-workers", "mixer"});
}

BOOST_AUTO_TEST_CASE(a_tolerant_run_drops_no_worker_that_recovers) {
  expect_right(run(kMonteCarlo + " --tolerate-workers 2 --fault kill:1@4"),
               "montecarlo --workers 4");
}

BOOST_AUTO_TEST_CASE(no_worker_outlives_a_killed_root) {
  for (const char* place : {"load", "5", "finish"}) {
    const auto running = start_held(kInPairs + " --fresh", place);
    BOOST_TEST(running->signal_child(running->pid_of(3), SIGSTOP));
    running->signal_root(SIGKILL);
    const Ended ended = running->wait();
    expect_error(ended, 128 + SIGKILL, {});
    BOOST_TEST(ended.report.at("status") == "running");
    release(place);
  }
}

BOOST_AUTO_TEST_CASE(no_worker_outlives_a_root_that_is_killed_as_it_starts_them) {
  hold("load");
  for (const char* event : {"run_started", "worker_started"}) {
    const auto running = start("mixer --workers 8 --processes 8");
    running->await_event({{"event", event}});
    running->signal_root(SIGKILL);
    BOOST_TEST(running->wait().status == 128 + SIGKILL);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
