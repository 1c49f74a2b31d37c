// Run directories in a real store, with faults between it and the hosts.
#include "storage/storage.hpp"
#include "tests/runs/cluster/cluster_bench.hpp"
#include "tests/storage/test_store.hpp"

namespace understudy::testing {
namespace {

struct BucketRun : ClusterBench {
  std::vector<std::string> objects() const {
    std::vector<std::string> names;
    for (const engine::ObjectInfo& object : engine::S3Client().list(run_dir + "/"))
      names.push_back(object.url.substr(run_dir.size() + 1));
    return names;
  }

  void expect_only_the_lease() const {
    const std::vector<std::string> left = objects();
    BOOST_TEST((left.size() == 1 && left[0].starts_with("understudy.lease")), Json(left));
  }

  void survive_outage(const std::function<bool(double seconds)>& is_over) {
    start_four(in_bucket);
    store.proxy().begin_outage();
    const engine::Stopwatch down;
    release("5");
    // The supersteps go on while the checkpoint of superstep 6 waits.
    root->await_event({{"event", "superstep"}, {"superstep", 8}});
    await(
        "the end of the outage", [&] { return is_over(down.seconds()); }, kSeldom);
    BOOST_TEST(Ended{.events = root->events()}.all("checkpoint_committed").size() == 1U);
    store.proxy().heal();
    const Ended ended = finish();
    BOOST_TEST(ended.all("checkpoint_committed").size() > 1U);
    BOOST_TEST((ended.all("run_started").size() == 1U && ended.all("warning").empty()));
    BOOST_TEST(repeaters().empty());
  }

  TestStore& store = TestStore::shared();
  const std::string run_dir = store.new_folder();
  const std::string in_bucket = " --heartbeat-timeout 1s --run-dir " + run_dir;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(in_a_bucket, BucketRun, *boost::unit_test::fixture<SkipWithoutStore>())

BOOST_AUTO_TEST_CASE(a_run_on_one_host_recovers_and_resumes_and_is_cleaned) {
  const std::string job = kInPairs + in_bucket + " --checkpoint-every 2";
  const Ended recovered = run(job + " --fault kill:1@7");
  expect_right(recovered, kMixer);
  BOOST_TEST(recovered.report.at("recoveries").at(0).at("kind") == "confined");
  BOOST_TEST(recovered.report.at("warnings").empty(), recovered.messages);
  expect_only_the_lease();

  BOOST_TEST(run(job + " --fault kill-root:0@9").status == 128 + SIGKILL);
  BOOST_TEST(ask("status " + run_dir).at("checkpoint") == 8);
  const Ended resumed =
      shell("UNDERSTUDY_HOME=elsewhere exec \"$T\" resume " + run_dir + " --json");
  BOOST_TEST_REQUIRE(resumed.status == 0, resumed.messages);
  BOOST_TEST(Json::parse(resumed.standard_output).at("resumed_from") == 8);
  BOOST_TEST((output() == undisturbed(kMixer)));
  remove(folder / "out.tsv");

  expect_error(run(job + " --bug throw --bug-at 7"), 1, {"index 9 of 3"});
  expect_error(shell("exec \"$T\" replay " + run_dir + " --worker 1"), 1, {"superstep 7"});
  BOOST_TEST(ask("clean " + run_dir).at(0).at("freed_bytes") > 0);
  BOOST_TEST(objects().empty(), Json(objects()));
}

BOOST_AUTO_TEST_CASE(a_second_run_is_kept_out_and_no_secret_is_stored) {
  start_four(in_bucket);
  expect_error(run(kMixer + in_bucket), 2, {"is in use"});
  for (const std::string& name : objects()) {
    const std::string bytes = engine::storage().get(run_dir + "/" + name).value_or("");
    BOOST_TEST((!contains(bytes, TestStore::kSecret) && !contains(bytes, "PRIVATE KEY")), name);
  }
  const Ended ended = finish();
  BOOST_TEST(!contains(ended.messages + Json(ended.events).dump(), TestStore::kSecret));
  expect_only_the_lease();
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_conditional_writes_is_refused) {
  store.proxy().inject({.kind = StoreFault::Kind::kStripConditions, .times = StoreFault::kAlways});
  expect_error(run(kMixer + in_bucket), 2, {"conditional writes"});
  BOOST_TEST(objects().empty());
}

BOOST_AUTO_TEST_CASE(lost_replies_cost_neither_the_lease_nor_a_commit) {
  const auto is_first_try = [tried = std::set<std::string>()](const SeenRequest& put) mutable {
    return put.headers.contains("if-none-match") && tried.insert(put.target).second;
  };
  store.proxy().inject({.kind = StoreFault::Kind::kDropReply,
                        .method = "PUT",
                        .times = StoreFault::kAlways,
                        .when = is_first_try});
  start_four(in_bucket);
  root->signal_group(SIGKILL);
  BOOST_TEST(await_root(2).at("resumed_from") == 3);
  release("5");
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 0);
  BOOST_TEST((output() == undisturbed(kEightMixers)));
  BOOST_TEST(Ended{.events = root->events()}.all("run_started").size() == 2U);
  BOOST_TEST(store.proxy().faulted() >= 6U);
}

BOOST_AUTO_TEST_CASE(an_outage_delays_checkpoints_and_costs_no_root) {
  // That is three terms.
  survive_outage([&](double /*seconds*/) {
    return std::ranges::count_if(store.proxy().requests(), [](const SeenRequest& request) {
             return request.faulted && request.has("list-type");
           }) > 15;
  });
}

BOOST_AUTO_TEST_CASE(a_stop_does_not_wait_for_a_store_that_is_down) {
  start_four(in_bucket + " --grace 1s");
  store.proxy().begin_outage();
  release("5");
  root->signal_root(SIGTERM);
  const Ended stopped = root->wait();
  BOOST_TEST((stopped.status == 75 && stopped.report.at("checkpoint") == 3), stopped.messages);
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(a_graph_from_a_pipe_reaches_every_host_and_the_next_root) {
  write_graph();
  const std::string job = "pagerank --iterations 30 --workers 4 ";
  const std::string expected = shell("exec \"$U\" run " + job + "graph.txt").standard_output;
  const auto node = start_shell("UNDERSTUDY_HOME=other exec \"$U\" join --key key " + run_dir);
  const Ended killed = shell(
      "gzip <graph.txt | exec \"$U\" run " + job + "- -o " + run_dir + "/ranks.tsv" + in_bucket +
      " --nodes 2 --listen 127.0.0.1:0 --key key --checkpoint-every 1h --fault kill-root:0@9 &"
      " wait; exec kill -9 $$");
  const Ended ended = node->wait();
  BOOST_TEST((ended.status == 0 && ended.says("has taken the run over")), ended.messages);
  BOOST_TEST((engine::storage().get(run_dir + "/ranks.tsv") == expected));
  BOOST_TEST(objects().size() == 2U, Json(objects()));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(long_outage, BucketRun, *boost::unit_test::fixture<SkipWithoutStore>())

BOOST_AUTO_TEST_CASE(a_store_that_is_down_for_a_minute_ends_no_cluster) {
  survive_outage([](double seconds) { return seconds > 60; });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
