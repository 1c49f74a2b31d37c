// Hosts that die, freeze or are told to stop, the root's among them.
#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {

BOOST_FIXTURE_TEST_SUITE(losing_hosts, ClusterBench)

BOOST_AUTO_TEST_CASE(the_workers_of_a_dead_host_are_spread_and_replay_without_their_logs) {
  start_four();
  nodes[1]->signal_group(SIGKILL);
  nodes[1]->wait();
  remove_all(folder / "scratch-2");
  const Ended ended = finish_with_replay_of({4, 5});
  BOOST_TEST(node_of(ended, 4) != node_of(ended, 5));
  BOOST_TEST(ended.says("its connection has ended"));
}

BOOST_AUTO_TEST_CASE(a_spare_takes_one_host_and_the_survivors_the_next) {
  start_four();
  const std::string spare =
      root->await_event({{"pid", add_node().pid()}, {"spare", true}}).at("node");
  nodes[0]->signal_group(SIGKILL);
  root->await_event({{"event", "node_lost"}});
  nodes[2]->signal_group(SIGKILL);
  const Ended ended = finish_with_replay_of({2, 3, 6, 7});
  BOOST_TEST((node_of(ended, 2) == spare && node_of(ended, 3) == spare));
}

BOOST_AUTO_TEST_CASE(a_frozen_host_is_given_up_and_comes_back_as_a_spare) {
  start_four("--heartbeat-timeout 2s");
  const pid_t worker = root->pid_of(6);
  nodes[2]->signal_group(SIGSTOP);
  root->await_event({{"event", "node_lost"}, {"cause", "no heartbeat for 2 s"}});
  nodes[2]->signal_group(SIGCONT);
  root->await_event({{"event", "node_joined"}, {"pid", nodes[2]->pid()}, {"spare", true}});
  await_end_of(worker);
  finish_with_replay_of({6, 7});
  BOOST_TEST(nodes[2]->wait().says("will join again as a spare"));
}

BOOST_AUTO_TEST_CASE(a_process_restarts_on_its_own_host_and_a_fault_strikes_once) {
  start_four("--fault kill:2@7 --fault throw:4@8 --fault cut:5@6 --fault kill-node:7@7");
  const Ended ended = finish_with_replay_of({2, 4, 6, 7});
  BOOST_TEST(node_of(ended, 2) == node_of(ended, 3));
  BOOST_TEST(ended.all("node_lost").size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_bug_on_another_host_is_reported_with_its_stack_trace) {
  start_root(
      kEightMixers +
      " --nodes 2 --listen 127.0.0.1:0 --key key --bug segfault --bug-at 3 --bug-workers 128");
  Running& node = add_node();
  expect_error(root->wait(), 1, {"worker 7 failed in superstep 3", "crash_in_job_code"});
  expect_error(node.wait(), 1, {"the run has failed"});
  const std::string id = ask("status").at("id");
  BOOST_TEST(shell("exec \"$T\" replay " + id + " --worker 7").status == 128 + SIGSEGV);
}

BOOST_AUTO_TEST_CASE(a_preempted_host_hands_its_workers_over_and_exits_75) {
  start_four("--grace 3s");
  nodes[0]->signal_group(SIGTERM);
  BOOST_TEST(nodes[0]->wait().status == 75);
  BOOST_TEST(finish_with_replay_of({2, 3}).says("it was told to stop"));
}

BOOST_AUTO_TEST_CASE(sigterm_to_all_is_one_stop_and_the_run_resumes_on_fewer_hosts) {
  // The run must not end before the stop has reached the supervisor.
  const std::string slowly = " --pause 100";
  start_four(slowly);
  for (const auto& node : nodes) node->signal_group(SIGTERM);
  root->signal_group(SIGTERM);
  await("the stop", [&] { return contains(root->messages(), "stopping at the next barrier"); });
  release("5");
  const Ended stopped = root->wait();
  BOOST_TEST(stopped.status == 75);
  BOOST_TEST(stopped.report.at("checkpoint") >= 6);
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 75);

  start_root(kEightMixers + " --nodes 2 --listen 127.0.0.1:0 --key key" + slowly);
  add_node();
  BOOST_TEST(finish().report.at("resumed_from") == stopped.report["checkpoint"]);
}

BOOST_AUTO_TEST_CASE(a_stop_that_reaches_no_barrier_ends_with_the_grace) {
  start_four("--grace 1s");
  root->signal_root(SIGTERM);
  const Ended stopped = root->wait();
  BOOST_TEST(stopped.status == 75);
  BOOST_TEST(stopped.report.at("checkpoint") == 3);
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(without_failover_the_nodes_of_a_killed_root_join_the_next_one_at_its_address) {
  const ReservedPort port;
  start_four("--failover off --listen " + port.at("127.0.0.1"));
  const pid_t worker = root->pid_of(7);
  root->signal_root(SIGKILL);
  root->wait();
  await_end_of(worker);
  start_root(kEightMixers + " --nodes 4 --key key --listen " + address);
  BOOST_TEST(finish().report.at("resumed_from") == 3);
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 0);
}

BOOST_AUTO_TEST_CASE(without_failover_a_command_takes_over_from_a_frozen_root_that_harms_nothing) {
  // Its nodes go on calling there after it has ended.
  const ReservedPort port;
  start_four("--failover off --heartbeat-timeout 1s --run-dir run --listen " +
             port.at("127.0.0.1"));
  expect_error(run(kEightMixers + " --run-dir run"), 2, {"is in use"});
  const std::unique_ptr<Running> first = std::move(root);
  first->signal_group(SIGSTOP);

  // Its workers wait in the same superstep while the first root wakes, and it commits nothing.
  start_root(kEightMixers +
             " --nodes 2 --listen 127.0.0.1:0 --key key --run-dir run --checkpoint-every 1h");
  add_node();
  root->await_event({{"event", "superstep"}, {"superstep", 5}});
  const std::vector<std::filesystem::path> manifests = files_in("run/manifests");
  first->signal_group(SIGCONT);
  expect_error(first->wait(), 1, {"another process has taken over"});
  for (const auto& manifest : manifests) BOOST_TEST(exists(manifest));
  const auto has_both = [&] { return ask("status").at("launches").size() == 2; };
  await("the successor's entry", has_both, kSeldom);
  const Json entry = ask("status");
  BOOST_TEST((entry["state"] == "running" && !entry["run_dir"].is_null()), entry);
  BOOST_TEST(finish().report.at("resumed_from") == 3);
  BOOST_TEST(!exists(folder / "run/manifests"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
