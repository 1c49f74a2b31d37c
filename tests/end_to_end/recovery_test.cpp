// The same bytes after any fault, and no work lost by the workers that it spared.

#include <algorithm>
#include <set>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kApart = kMixer + " --processes 4";
const std::string kPageRank = "pagerank graph.txt --iterations 12 --workers 4";
// Each batch to a peer is past 1 MiB.
const std::string kHeavy = "mixer --workers 3 --steps 6 --messages 50000";
const std::string kNoCheckpoint = " --checkpoint-every 1000";

struct Faults : Bench {
  /// Runs the mixer, checks its bytes, and that no worker outside `struck` computed again.
  Ended expect_confined(const std::string& command, const Workers& struck) {
    BOOST_TEST_INFO_SCOPE(command);
    begin_trace();
    Ended ended = run(command);
    expect_right(ended, kMixer);
    BOOST_TEST(std::ranges::includes(struck, repeaters()), ended.messages);
    std::set<int> again;
    for (const Json& recovery : ended.report.at("recoveries")) {
      BOOST_TEST(recovery.at("kind") == "confined", ended.messages);
      for (const int worker : recovery.at("workers")) again.insert(worker);
    }
    BOOST_TEST(Workers(again.begin(), again.end()) == struck, boost::test_tools::per_element());
    return ended;
  }

  Ended expect_rollback(const std::string& command) {
    BOOST_TEST_INFO_SCOPE(command);
    begin_trace();
    Ended ended = run(command);
    expect_right(ended, kMixer);
    BOOST_TEST((repeaters() == Workers{0, 1, 2, 3}));
    BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "global");
    return ended;
  }
};

BOOST_FIXTURE_TEST_SUITE(recovery, Faults)

BOOST_AUTO_TEST_CASE(a_fault_in_finish_waits_for_the_open_checkpoint) {
  const Ended ended =
      expect_confined(kInPairs + " --checkpoint-every 11 --fault throw:1@finish", {1});
  BOOST_TEST(ended.report.at("recoveries").at(0).at("checkpoint") == 11);
}

BOOST_AUTO_TEST_CASE(layout_and_transport_do_not_change_the_bytes) {
  write_graph();
  for (const std::string& job : {kPageRank, kHeavy}) {
    for (const char* layout :
         {" --processes 0 --threads 3", " --processes 1 --threads 2", " --processes 2 --threads 1",
          " --processes 3 --threads 4 --recovery global", " --processes 2 --transport tls",
          " --processes 3 --transport tls --recovery off"}) {
      BOOST_TEST_INFO_SCOPE(job + layout);
      expect_right(run(job + layout), job);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_killed_process_replays_alone_and_the_user_is_told) {
  const Ended ended = expect_confined(kInPairs + kNoCheckpoint + " --fault kill:1@7", {0, 1});
  BOOST_TEST((repeaters() == Workers{0, 1}));
  const Json& recovery = ended.report.at("recoveries").at(0);
  BOOST_TEST(recovery.at("cause") == "killed by SIGKILL");
  BOOST_TEST(recovery.at("replayed") == 7);
  BOOST_TEST(ended.says("killed by SIGKILL in superstep 7"), ended.messages);
  BOOST_TEST(ended.says("replayed 7 supersteps; 2 other workers lost no work"), ended.messages);
  BOOST_TEST(ended.all("worker_failed").size() == 2U);
  BOOST_TEST(ended.all("worker_recovered").size() == 2U);
  std::set<int> processes;
  for (const Json& start : ended.all("worker_started"))
    processes.insert(start.at("pid").get<int>());
  BOOST_TEST(processes.size() == 3U);
  for (const Json& worker : ended.report.at("workers")) {
    BOOST_TEST(worker.at("attempt") == (worker.at("worker") < 2 ? 2 : 1));
    BOOST_TEST(worker.at("figures").at("computed") == 12);
  }
}

BOOST_AUTO_TEST_CASE(replay_starts_at_the_last_checkpoint) {
  const Ended ended = expect_confined(kApart + " --checkpoint-every 4 --fault kill:2@11", {2});
  const Json& recovery = ended.report.at("recoveries").at(0);
  BOOST_TEST(recovery.at("checkpoint") >= 4);
  BOOST_TEST(recovery.at("replayed") == 11 - recovery.at("checkpoint").get<int>());
}

BOOST_AUTO_TEST_CASE(every_kind_of_fault_is_confined_at_every_moment) {
  for (const char* when : {"load", "0", "7", "7.barrier", "4.checkpoint", "11", "finish"}) {
    const std::string command = kInPairs + " --checkpoint-every 4 --fault ";
    for (const char* kind : {"kill", "crash"})
      expect_confined(command + kind + ":3@" + when, {2, 3});
    for (const char* kind : {"throw", "oom"}) expect_confined(command + kind + ":3@" + when, {3});
  }
}

BOOST_AUTO_TEST_CASE(pagerank_survives_a_kill_at_every_moment) {
  write_graph();
  for (const char* when : {"load", "0", "1", "7", "7.barrier", "4.checkpoint", "finish"}) {
    for (const char* interval : {"4", "1000"}) {
      if (contains(when, "checkpoint") && interval != std::string("4")) continue;
      const std::string options =
          std::string(" --processes 2 --checkpoint-every ") + interval + " --fault kill:1@" + when;
      BOOST_TEST_INFO_SCOPE(options);
      const Ended ended = run(kPageRank + options);
      expect_right(ended, kPageRank);
      const Json& recovery = ended.report.at("recoveries").at(0);
      if (when != std::string("load")) BOOST_TEST(recovery.at("workers") == Json({0, 1}));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_kill_from_outside_is_confined) {
  begin_trace();
  const auto running = start_held(kApart, "6");
  BOOST_TEST(running->signal_child(running->pid_of(2), SIGKILL));
  running->await_event({{"event", "worker_failed"}, {"worker", 2}});
  release("6");
  expect_right(running->wait(), kMixer);
  BOOST_TEST((repeaters() == Workers{2}));
}

BOOST_AUTO_TEST_CASE(large_padded_batches_replay_without_a_rollback) {
  for (const char* transport : {"shared-memory", "tls"}) {
    begin_trace();
    const Ended ended =
        run(kHeavy + " --processes 3 --fault kill:1@4 --transport " + transport + kNoCheckpoint);
    expect_right(ended, kHeavy);
    BOOST_TEST((repeaters() == Workers{1}));
    BOOST_TEST(ended.report.at("warnings").empty(), ended.messages);
  }
}

BOOST_AUTO_TEST_CASE(several_failures_at_once_are_confined) {
  expect_confined(kApart + " --fault kill:0@5 --fault kill:2@5 --fault throw:3@5", {0, 2, 3});
  expect_confined(kApart + " --fault kill:0@3 --fault kill:1@4 --fault kill:0@9", {0, 1});
}

BOOST_AUTO_TEST_CASE(the_run_survives_the_loss_of_every_process_at_once) {
  const Ended ended = run(kInPairs + " --checkpoint-every 3 --fault kill:0@8 --fault kill:3@8");
  expect_right(ended, kMixer);
  BOOST_TEST(ended.all("worker_failed").size() >= 4U);
}

BOOST_AUTO_TEST_CASE(a_failure_during_recovery_is_confined) {
  const Ended ended = expect_confined(
      kApart + kNoCheckpoint + " --fault kill:1@8 --fault kill:1@3.replay --fault throw:1@6.replay",
      {1});
  BOOST_TEST(ended.report.at("workers").at(1).at("attempt") == 4);
}

BOOST_AUTO_TEST_CASE(a_survivor_that_dies_while_another_replays_recovers_too) {
  const auto running = start_held(kApart + kNoCheckpoint, "8");
  hold("3");
  BOOST_TEST(running->signal_child(running->pid_of(0), SIGKILL));
  await_held("3", 1);
  BOOST_TEST(running->signal_child(running->pid_of(2), SIGKILL));
  running->await_event({{"event", "worker_failed"}, {"worker", 2}});
  release("3");
  release("8");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("workers") == Json({0, 2}));
}

BOOST_AUTO_TEST_CASE(workers_in_the_root_process_recover_too) {
  expect_confined(kMixer + " --processes 0 --checkpoint-every 3 --fault throw:2@7", {2});
}

BOOST_AUTO_TEST_CASE(cut_links_are_dialled_again_with_no_restart) {
  for (const char* transport : {"shared-memory", "tls"}) {
    for (const char* when : {"load", "5", "5.barrier", "finish"}) {
      const Ended ended =
          expect_confined(kApart + " --transport " + transport + " --fault cut:1@" + when, {});
      BOOST_TEST(ended.all("worker_started").size() == 4U);
    }
  }
}

BOOST_AUTO_TEST_CASE(global_recovery_rolls_everyone_back_and_keeps_no_log) {
  const Ended ended =
      expect_rollback(kInPairs + " --recovery global --checkpoint-every 4 --fault kill:1@10");
  BOOST_TEST(ended.report.at("recoveries").at(0).at("checkpoint") >= 4);
  for (const Json& worker : ended.report.at("workers")) {
    BOOST_TEST(worker.at("figures").at("logged_bytes") == 0);
  }
}

BOOST_AUTO_TEST_CASE(without_recovery_nothing_is_stored_and_a_failure_ends_the_run) {
  const auto running = start_held(kInPairs + " --recovery off --checkpoint-every 1", "6");
  for (const auto& file : left_at_home()) BOOST_TEST(file.filename() == "understudy.lock");
  BOOST_TEST(running->signal_child(running->pid_of(0), SIGKILL));
  expect_error(running->wait(), 1, {"SIGKILL", "superstep 6"});
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(damage_faults_go_down_the_ladder_with_a_warning) {
  for (const char* fault : {" --checkpoint-every 1000 --fault damage-log:1@7",
                            " --checkpoint-every 4 --fault damage-checkpoint:1@11"}) {
    const Ended ended = expect_rollback(kInPairs + fault);
    BOOST_TEST(ended.says("warning: "), ended.messages);
  }
}

BOOST_AUTO_TEST_CASE(a_full_disk_costs_a_warning_and_perhaps_a_rollback) {
  const Ended ended = expect_confined(kInPairs + " --checkpoint-every 3 --fault full:1@4", {});
  BOOST_TEST(ended.says("No space left"), ended.messages);
  const std::string faults = " --checkpoint-every 3 --fault full:1@4 --fault kill:1@10";
  expect_confined(kInPairs + faults, {0, 1});
  const std::string bulky = kMixer + " --messages 20000";
  const Ended spilled = run(bulky + " --processes 2 --log-memory 1K" + faults);
  expect_right(spilled, bulky);
  BOOST_TEST(spilled.says("goes on without its log"), spilled.messages);
  BOOST_TEST(spilled.report.at("recoveries").at(0).at("kind") == "global");
}

BOOST_AUTO_TEST_CASE(a_job_that_is_not_deterministic_ends_correctly_by_rollback) {
  for (const char* interval : {"4", "1000"}) {
    const Ended ended =
        run(std::string("gambler --workers 4 --processes 2 --fault kill:1@7 --checkpoint-every ") +
            interval);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    BOOST_TEST(ended.says("not deterministic"), ended.messages);
    double coins = 0;
    for (const auto& [worker, owned] : rows_of(output())) coins += owned;
    BOOST_TEST(coins == 4'000'000);
  }
}

BOOST_AUTO_TEST_CASE(checkpoints_skip_the_states_that_have_not_changed) {
  const Ended ended = run(kInPairs + " --table 100000 --checkpoint-every 3");
  const std::vector<Json> checkpoints = ended.all("checkpoint_committed");
  BOOST_TEST_REQUIRE(checkpoints.size() >= 2U);
  BOOST_TEST(checkpoints.front().at("bytes") > 4 * 800'000);
  BOOST_TEST(checkpoints.back().at("bytes") < 100'000);
}

BOOST_AUTO_TEST_CASE(disk_use_does_not_grow_with_the_length_of_the_run) {
  constexpr std::uintmax_t kBound = 28'000'000;
  const std::string job = "mixer --workers 2 --steps 400 --messages 6000 --log-memory 1K";
  for (const char* bound : {" --checkpoint-every 10", " --checkpoint-every 1h --log-budget 1M"}) {
    const auto running = start_held(job + bound, "finish", 2);
    std::uintmax_t bytes = 0;
    const auto files = files_in("home");
    for (const auto& file : files) {
      std::error_code pruned;
      const std::uintmax_t size = file_size(file, pruned);
      bytes += pruned ? 0 : size;
    }
    BOOST_TEST(bytes < kBound);
    BOOST_TEST(files.size() < 30U);
    release("finish");
    const Json workers = running->wait().report.at("workers");
    BOOST_TEST(workers.at(0).at("figures").at("logged_bytes") > kBound);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
