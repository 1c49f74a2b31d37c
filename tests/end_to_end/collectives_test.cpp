// Collectives across real processes and faults. The jobs of collective_jobs.hpp check what they
// receive.

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

constexpr int kCalls = 12;
const std::string kCollector = "collector --workers 3";
const std::string kSliced = kCollector + " --length 40000";

void expect_one_confined_recovery(const Ended& ended) {
  BOOST_TEST_REQUIRE(ended.report.at("recoveries").size() == 1U, ended.messages);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined", ended.messages);
}

BOOST_FIXTURE_TEST_SUITE(collectives, Bench)

BOOST_AUTO_TEST_CASE(every_call_is_right_for_any_workers_processes_and_length) {
  for (const auto& [job, layout] :
       {std::pair{"--workers 1", "--processes 1"},
        {"--workers 2 --length 0", "--processes 2"},
        {"--workers 2 --length 600001", "--processes 2"},
        {"--workers 3 --length 33", "--processes 3"},
        {"--workers 5 --length 2000", "--processes 2"},
        {"--workers 11", "--processes 3 --transport tls"},
        {"--workers 3 --length 300001", "--processes 2 --transport tls"}}) {
    BOOST_TEST_INFO_SCOPE(job << " " << layout);
    const std::string command = std::string("collector ") + job;
    const Ended ended = run(command + " " + layout);
    expect_right(ended, command);
    BOOST_TEST(ended.report.at("supersteps") == 6);
    BOOST_TEST(ended.report.at("workers").at(0).at("figures").at("collectives") == 6 * kCalls);
  }
}

BOOST_AUTO_TEST_CASE(a_kill_inside_any_collective_is_confined_and_changes_no_bit) {
  for (int call = 0; call < kCalls; ++call) {
    for (const char* moment : {"", ".publish"}) {
      const std::string fault = " --fault kill:" + std::to_string(call % 3) + "@3.collective-" +
                                std::to_string(call) + moment;
      for (const char* layout : {" --checkpoint-every 2", " --transport tls"}) {
        BOOST_TEST_INFO_SCOPE(fault << layout);
        const Ended ended = run(kSliced + " --processes 3" + layout + fault);
        expect_right(ended, kSliced);
        expect_one_confined_recovery(ended);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_kind_of_recovery_unwinds_a_job_that_waits_in_a_collective) {
  for (const char* options :
       {"--processes 0 --fault throw:1@3.collective-4", "--processes 2 --fault kill:1@3.publish",
        "--processes 2 --recovery global --checkpoint-every 2 --fault kill:2@3.collective-10",
        "--processes 3 --fault damage-log:1@3.collective-4",
        "--processes 3 --transport tls --fault cut:1@3.collective-10",
        "--processes 3 --heartbeat-timeout 0.5 --fault freeze:1@3.collective-4.publish",
        "--processes 3 --fault kill:1@3.collective-4 --fault kill:1@1.replay",
        "--processes 3 --fault kill:1@3.collective-4 --fault kill:2@3.collective-4"}) {
    BOOST_TEST_INFO_SCOPE(options);
    expect_right(run(kSliced + " " + options), kSliced);
  }
}

BOOST_AUTO_TEST_CASE(a_log_that_has_left_memory_is_replayed_from_its_files) {
  const std::string job = kCollector + " --length 200000";
  const auto running = start(job + " --processes 3 --log-memory 1K --checkpoint-every 1000" +
                             " --run-dir run --pause 30 --fault kill:1@5");
  await("a file of the log", [&] {
    std::error_code missing;
    return std::ranges::any_of(std::filesystem::directory_iterator(folder / "run/logs", missing),
                               [](const auto& file) { return file.path().extension() == ".log"; });
  });
  const Ended ended = running->wait();
  expect_right(ended, job);
  expect_one_confined_recovery(ended);
}

BOOST_AUTO_TEST_CASE(a_superstep_that_outgrows_the_budget_drops_its_log_and_rolls_back_if_need_be) {
  const std::string job = kCollector + " --length 600000 --steps 3";
  const Ended ended = run(job + " --processes 3 --log-memory 1K --log-budget 1M" +
                          " --fault kill:1@2.collective-11");
  expect_right(ended, job);
  BOOST_TEST(ended.says("has logged more than twice --log-budget"), ended.messages);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "global");
}

BOOST_AUTO_TEST_CASE(any_number_of_batches_arrives_in_order) {
  const std::string job = "scatterer --workers 2";
  for (const char* options :
       {" --checkpoint-every 1 --fault kill:0@1", " --transport tls --fault kill:1@1"}) {
    const Ended ended = run(job + " --processes 2" + options);
    expect_right(ended, job);
    expect_one_confined_recovery(ended);
  }
}

BOOST_AUTO_TEST_CASE(the_workers_own_connections_may_break_or_lose_a_peer) {
  const std::string job = kCollector + " --steps 60";
  const Ended ended =
      run(job + " --processes 3 --transport tls --pause 3 --fault cut:0@20.collective-1" +
          " --fault kill:1@30.collective-2 --fault throw:2@45.publish");
  expect_right(ended, job);
  for (const Json& recovery : ended.report.at("recoveries"))
    BOOST_TEST(recovery.at("kind") == "confined");
}

BOOST_AUTO_TEST_CASE(calls_that_do_not_match_are_an_error_that_names_both) {
  for (const char* layout :
       {" --processes 0", " --processes 3", " --processes 3 --transport tls"}) {
    BOOST_TEST_INFO_SCOPE(layout);
    const auto disagree = [&](const char* about) {
      return run(std::string("disagreeing --workers 3 --about ") + about + layout);
    };
    expect_error(run(kCollector + layout + " --mistake other-call"), 1,
                 {"in superstep 2", "worker 1 called all_reduce (sum) on 4 8-byte floats",
                  "called all_gather"});
    expect_error(run(kCollector + layout + " --mistake early-end"), 1,
                 {"worker 1 ended the superstep", "called all_gather"});
    expect_error(disagree("length"), 1, {"on 5 4-byte floats", "on 100000 4-byte floats"});
    expect_error(disagree("type"), 1, {"4-byte float", "4-byte signed integer"});
    expect_error(disagree("operator"), 1, {"(sum)", "(max)"});
    expect_error(disagree("source"), 1, {"from worker 0", "from worker 1"});
    expect_error(disagree("broadcast-length"), 1, {"on 5 values", "on 100000 values"});
    expect_error(disagree("peers"), 1, {"worker 1 has worker 2 among its peers"});
    expect_error(disagree("receiver"), 1, {"sent to worker 2", "only the peers []"});
    expect_error(disagree("recording"), 1, {"a recorded call cannot call a collective"});
  }
}

BOOST_AUTO_TEST_CASE(the_timeout_blames_the_worker_that_hangs_and_none_that_waits) {
  const Ended ended = run(kCollector + " --processes 3 --mistake hang --superstep-timeout 2");
  expect_right(ended, kCollector);
  BOOST_TEST_REQUIRE(ended.all("worker_failed").size() == 1U, ended.messages);
  BOOST_TEST(ended.all("worker_failed").at(0).at("worker") == 1);
}

BOOST_AUTO_TEST_CASE(collectives_go_on_without_a_dropped_worker) {
  for (const char* layout : {" --processes 3", " --processes 3 --transport tls"}) {
    const Ended ended = run(std::string("averager --workers 3 --tolerate-workers 1") + layout);
    BOOST_TEST_REQUIRE(ended.report.at("status") == "partial", ended.messages);
    const std::map<std::int64_t, double> present = rows_of(output());
    BOOST_TEST((present.at(5) == 2 && present.at(6) == 2 && present.at(7) == 2), output());
  }
}

BOOST_AUTO_TEST_CASE(check_kills_inside_collectives_and_finds_what_differs_between_runs) {
  const Ended sound = shell("exec \"$T\" check " + kSliced);
  BOOST_TEST(sound.status == 0, sound.standard_output << sound.messages);
  const Ended unsound = shell("exec \"$T\" check " + kCollector + " --mistake dice");
  BOOST_TEST(unsound.status == 1);
  BOOST_TEST(contains(unsound.standard_output + unsound.messages, "superstep 2"));
}

BOOST_AUTO_TEST_CASE(one_worker_replays_alone_up_to_its_failure_between_two_collectives) {
  for (const char* options : {" --checkpoint-every 1h", " --checkpoint-every 1 --transport tls"}) {
    const Ended failed = run(kSliced + " --processes 3 --fresh --mistake throw" + options);
    const Ended again = shell("exec " + text_after(failed, "debugger: "));
    BOOST_TEST((again.status == 1 && again.says("the solver diverged")), again.messages);
    BOOST_TEST(!again.says("warning"), again.messages);
  }
}

BOOST_AUTO_TEST_CASE(a_gauge_is_in_the_report_and_the_page_and_keeps_its_history_through_a_kill) {
  const Ended ended = run(kCollector + " --steps 4 --checkpoint-every 2 --processes 3" +
                          " --fault kill:0@3.collective-2 --name deep");
  BOOST_TEST(ended.report.at("gauges").at("depth") == 0.25, ended.messages);
  BOOST_TEST(ended.all("gauges").back().at("gauges").at("depth").at("values") ==
             Json::array({1, 0.5, 1.0 / 3, 0.25}));
  BOOST_TEST(contains(shell("exec \"$U\" report deep").standard_output, "depth"));
}

BOOST_AUTO_TEST_CASE(a_gauge_is_in_the_metrics_while_the_run_lasts) {
  const auto running = start(kCollector + " --steps 100000 --pause 5 --metrics 0");
  const std::string lead = "http://127.0.0.1:";
  await("the address", [&] { return contains(running->messages(), lead); });
  const std::string said = running->messages();
  const int port = std::stoi(said.substr(said.find(lead) + lead.size()));
  await(
      "the gauge",
      [&] { return contains(metrics_on(std::to_string(port)), "job_gauge{name=\"depth\"} 0."); },
      kSeldom);
  running->signal_root(SIGTERM);
  BOOST_TEST(running->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(many_short_waits_do_not_count_towards_the_superstep_timeout) {
  const Ended ended =
      run("turns --workers 8 --processes 2 --superstep-timeout 1.5 --max-restarts 0");
  BOOST_TEST(ended.status == 0, ended.messages);
  BOOST_TEST(ended.report.at("seconds").at("compute") > 1.5);
}

BOOST_AUTO_TEST_CASE(halos_are_right_for_any_split_width_and_periodic_dimensions) {
  for (const char* grid : {"halos --size 7", "halos --size 5 --width 2", "halos --size 1"}) {
    for (const char* layout :
         {" --workers 2", " --workers 7 --processes 0", " --workers 12 --processes 3",
          " --workers 8 --processes 2 --transport tls --fault kill:7@3.collective-2"}) {
      BOOST_TEST_INFO_SCOPE(grid << layout);
      expect_right(run(std::string(grid) + layout), std::string(grid) + " --workers 1");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_file_size_limit_that_shared_memory_exceeds_is_named) {
  const std::string limited = "ulimit -f 64; exec \"$T\" run " + kCollector + " -o out.tsv";
  expect_error(shell(limited + " --processes 2"), 1, {"ulimit -f", "--processes 0"});
  BOOST_TEST(shell(limited + " --processes 0 --no-registry").status == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
