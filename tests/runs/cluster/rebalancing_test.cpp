// Hosts that join a run under way, and get workers at a checkpoint.
#include <sched.h>

#include <sstream>

#include "runs/launch/worker_layout.hpp"
#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {
namespace {

/// The start of a command that runs the rest on `count` of the processors that this test may use.
std::string on_cores(int count) {
  cpu_set_t allowed;
  BOOST_TEST_REQUIRE(::sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  std::string list;
  for (int cpu = 0; cpu < CPU_SETSIZE && count > 0; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    list += std::to_string(cpu) + (--count > 0 ? "," : "");
  }
  return "taskset -c " + list;
}

boost::test_tools::assertion_result has_two_cores(boost::unit_test::test_unit_id /*unit*/) {
  return engine::usable_cores() >= 2;
}

/// Its runs go on until `stop_and_compare` stops them, so they cannot end before a move.
struct GrowingBench : ClusterBench {
  static constexpr const char* kEndless = " --steps 1000000 --pause 10";
  static constexpr const char* kCluster =
      " --key key --listen 127.0.0.1:0 --heartbeat-timeout 2s --checkpoint-every 1h --run-dir run ";

  void start_growing(const std::string& options, const std::string& host = "") {
    begin_trace();
    start_root(kEightMixers + kEndless + kCluster + options, host);
  }

  /// Waits for the next move, and for a superstep after it. Returns the move's event.
  Json await_move() {
    std::optional<Json> move;
    await("a move", [&] {
      std::size_t seen = 0;
      for (const Json& event : root->events()) {
        if (event["event"] == "rebalanced" && seen++ == moves) move = event;
      }
      const std::string later =
          move ? std::to_string(move->at("superstep").get<int>() + 2) : "none";
      return contains(read_text(folder / "trace"), "\n0 " + later + " ");
    });
    ++moves;
    return *move;
  }

  /// Stops the run, and checks that it resumes to the result of an undisturbed `job`. That ends in
  /// the option for its length.
  Ended stop_and_compare(const std::string& job = kEightMixers + " --steps",
                         const std::string& program = "$T") {
    root->signal_root(SIGTERM);
    Ended stopped = root->wait();
    BOOST_TEST_REQUIRE(stopped.status == 75, stopped.messages);
    const std::string whole =
        job + " " + std::to_string(stopped.report.at("checkpoint").get<int>() + 3);
    const Ended resumed =
        shell("exec \"" + program + "\" resume run --nodes 1 " + whole.substr(whole.rfind("--")));
    BOOST_TEST_REQUIRE(resumed.status == 0, resumed.messages);
    BOOST_TEST(resumed.says("resuming from the checkpoint"), resumed.messages);
    const std::string result = output();
    remove(folder / "out.tsv");
    if (exists(folder / "trace")) repeated = repeaters();
    BOOST_TEST_REQUIRE(run(whole + " --processes 0 --recovery off").status == 0);
    BOOST_TEST((!result.empty() && result == output()));
    return stopped;
  }

  /// By the trace.
  std::size_t processes_of(int worker) const {
    std::set<pid_t> pids;
    std::istringstream lines(read_text(folder / "trace"));
    for (int one = 0, superstep = 0, pid = 0; lines >> one >> superstep >> pid;) {
      if (one == worker) pids.insert(pid);
    }
    return pids.size();
  }

  std::string name_of(Running& node) {
    return root->await_event({{"event", "node_joined"}, {"pid", node.pid()}}).at("node");
  }

  std::size_t moves = 0;
  Workers repeated;  ///< Once the run has been compared.
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(rebalancing, GrowingBench)

BOOST_AUTO_TEST_CASE(a_host_that_joins_gets_workers_and_nothing_is_computed_twice) {
  start_growing("--processes 4 --max-restarts 0");
  const std::string joined = name_of(add_node());
  const Json move = await_move();
  BOOST_TEST(move.at("nodes").at(joined) == 4);
  const std::set<int> moved = move.at("workers");
  for (int worker = 0; worker < 8; ++worker) {
    BOOST_TEST(processes_of(worker) == 1 + moved.count(worker), "worker " << worker);
  }
  const Ended ended = stop_and_compare();
  BOOST_TEST(repeated.empty());
  BOOST_TEST(node_of(ended, *moved.begin()) == joined);
  BOOST_TEST(ended.says("moved 4 workers to other hosts"), ended.messages);
  BOOST_TEST(ended.report.at("rebalances").size() == 1U);
  for (const char* key : {"recoveries", "failures", "warnings"}) {
    BOOST_TEST(ended.report.at(key).empty(), ended.messages);
  }
}

BOOST_AUTO_TEST_CASE(hosts_get_workers_by_their_cores,
                     *boost::unit_test::precondition(has_two_cores)) {
  start_growing("--processes 4 --nodes 2", on_cores(1));
  const std::string large = name_of(add_node(on_cores(2)));
  root->await_event({{"event", "superstep"}});
  int on_large = 0;
  for (const Json& event : root->events()) {
    on_large += event["event"] == "worker_started" && event["node"] == large ? 1 : 0;
  }
  BOOST_TEST(on_large == 5);
  const std::string small = name_of(add_node(on_cores(1)));
  const Json hosts = await_move().at("nodes");
  BOOST_TEST((hosts.at(large) == 4 && hosts.at(small) == 2), hosts);
  stop_and_compare();
  BOOST_TEST(repeated.empty());
}

BOOST_AUTO_TEST_CASE(a_replacement_takes_the_workers_of_a_lost_host) {
  start_growing("--processes 2 --nodes 4");
  Running& lost = add_node();
  add_node();
  add_node();
  root->await_event({{"event", "superstep"}, {"superstep", 3}});
  lost.signal_group(SIGKILL);
  const Json recovered = root->await_event({{"event", "recovery_ended"}}).at("workers");
  const std::string replacement = name_of(add_node());
  const Json move = await_move();
  BOOST_TEST(move.at("workers") == recovered);
  BOOST_TEST(move.at("nodes").at(replacement) == recovered.size());

  // The logs of the new epoch serve a confined recovery.
  nodes[2]->signal_group(SIGKILL);
  root->await_event({{"event", "recovery_ended"}, {"workers", {6, 7}}, {"kind", "confined"}});
  stop_and_compare();
  for (const int worker : repeated) BOOST_TEST((worker / 2 == 1 || worker / 2 == 3), worker);
}

BOOST_AUTO_TEST_CASE(workers_go_on_where_they_are_if_the_checkpoint_of_a_move_fails) {
  start_growing("--processes 2 --fault full:0@0");
  add_node();
  await("a failed checkpoint", [&] { return contains(root->messages(), "could not be stored"); });
  const std::string held_at =
      text_after({.messages = root->messages()}, "checkpoint of superstep ");
  root->await_event({{"event", "superstep"}, {"superstep", std::stoi(held_at) + 2}});
  for (const Json& event : root->events()) BOOST_TEST(event.value("attempt", 1) == 1, event);
  BOOST_TEST(repeaters().empty());
}

BOOST_AUTO_TEST_CASE(a_graph_job_gives_the_same_bytes_and_its_graph_is_stored_once) {
  // On a long path, the ranks go on changing for as long as the test may take.
  std::string path;
  for (int from = 0; from < 5000; ++from)
    path += std::to_string(from) + " " + std::to_string(from + 1) + "\n";
  folder.write("graph.txt", path);
  const std::string job =
      "pagerank graph.txt --workers 4 --damping 0.999 --tolerance 0 --iterations";
  start_root(job + " 100000000 --processes 2" + kCluster);
  nodes.push_back(start_shell("exec \"$U\" join " + address + " --key key"));
  root->await_event({{"event", "rebalanced"}});
  const Ended stopped = stop_and_compare(job, "$U");
  BOOST_TEST(stopped.report.at("recoveries").empty());
  const std::vector<Json> checkpoints = stopped.all("checkpoint_committed");
  BOOST_TEST(checkpoints.back().at("bytes") < checkpoints.front().at("bytes").get<int>() * 3 / 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
