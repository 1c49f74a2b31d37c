// The job API across real processes and faults. The jobs of api_jobs.hpp check what they receive.

#include <set>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kChatter = "chatter --workers 1";
const std::string kCaller = "caller --workers 2 --processes 2";

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

BOOST_FIXTURE_TEST_SUITE(api, Bench)

BOOST_AUTO_TEST_CASE(collectives_and_random_numbers_are_the_same_for_any_workers_and_array_length) {
  for (const char* layout :
       {"--workers 2 --processes 2", "--workers 2 --processes 2 --length 300000",
        "--workers 5 --processes 2", "--workers 3 --processes 3 --length 500000",
        "--workers 5 --processes 0 --length 9000", "--workers 11 --processes 2",
        "--workers 3 --processes 2 --length 20000 --transport tls"}) {
    BOOST_TEST_INFO_SCOPE(layout);
    const Ended ended = run(std::string("chatter ") + layout);
    expect_right(ended, kChatter);
    BOOST_TEST(ended.report.at("supersteps") == 6);
  }
}

BOOST_AUTO_TEST_CASE(draws_differ_by_superstep_stream_and_seed) {
  std::set<double> distinct;
  for (const std::string& command : {kChatter, kChatter + " --seed 1"}) {
    for (const auto& [id, value] : rows_of(undisturbed(command))) distinct.insert(value);
  }
  BOOST_TEST(distinct.size() == 24U);
}

BOOST_AUTO_TEST_CASE(collectives_survive_a_kill_in_either_round_of_a_superstep_and_in_finish) {
  for (const char* length : {"3", "40000"}) {
    for (const char* when : {"0", "3", "3.barrier", "4.checkpoint", "finish"}) {
      BOOST_TEST_INFO_SCOPE(length << " " << when);
      // The end of a run does not wait for a checkpoint to be written, but the next one does.
      const std::string interval = contains(when, "checkpoint") ? "1" : "2";
      const Ended ended = run("chatter --workers 3 --processes 2 --checkpoint-every " + interval +
                              " --length " + length + " --fault kill:2@" + when);
      expect_right(ended, kChatter);
      BOOST_TEST(ended.report.at("counters").at("heard") == 5 * 3 * 3);
      BOOST_TEST(ended.report.at("recoveries").size() == 1U);
      BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_worker_that_adds_no_array_is_an_error_at_any_size) {
  expect_error(run("chatter --workers 3 --slacker 0"), 1, {"every worker must add to 'sum'"});
  expect_error(run("chatter --workers 3 --slacker 0 --length 40000"), 1,
               {"superstep 0", "array aggregate"});
  expect_error(run("chatter --workers 9 --processes 0 --slacker 0"), 1,
               {"every worker must add to 'sum'"});
}

BOOST_AUTO_TEST_CASE(a_replay_repeats_no_recorded_call_and_no_log_line) {
  const Ended ended = run(kCaller + " --checkpoint-every 1000 --fault kill:1@4");
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
  // Only the call of the superstep that was cut short is made twice.
  BOOST_TEST(read_text(folder / "calls").size() == 13U);
  BOOST_TEST(rows_of(output()).at(0) == rows_of(output()).at(1));
  BOOST_TEST(occurrences(ended.messages, "asked") == 12U);
  BOOST_TEST(occurrences(ended.messages, "worker 1, superstep 4: asked") == 1U);
}

BOOST_AUTO_TEST_CASE(a_rollback_repeats_no_log_line) {
  const Ended ended = run(kCaller + " --recovery global --fault kill:1@4");
  BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "global");
  BOOST_TEST(occurrences(ended.messages, "asked") == 12U);
}

BOOST_AUTO_TEST_CASE(a_recorded_call_is_retried_in_place_before_its_worker_is_restarted) {
  BOOST_TEST(run("caller --workers 1 --refusals 4").report.at("recoveries").empty());
  BOOST_TEST(read_text(folder / "calls").size() == 10U);
  remove(folder / "calls");
  const Ended ended = run("caller --workers 1 --refusals 5");
  BOOST_TEST(ended.status == 0);
  BOOST_TEST(ended.report.at("recoveries").size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
