// Four hosts in network namespaces of this test's own, with real partitions and packet loss. It
// reports a skip where it may not make them.
#include "tests/runs/cluster/network.hpp"

namespace understudy::testing {

BOOST_FIXTURE_TEST_SUITE(in_namespaces, Network,
                         *boost::unit_test::fixture<SkipWithoutNamespaces>())

BOOST_AUTO_TEST_CASE(four_hosts_meet_in_ipv6) {
  start_four("", "[fd07::1]", hosts);
  BOOST_TEST(finish().report.at("recoveries").empty());
}

BOOST_AUTO_TEST_CASE(a_root_with_a_name_is_found_though_that_is_loopback_to_itself) {
  // On Debian a host's own name is 127.0.1.1. Host 0 is also a node, which so comes by loopback.
  folder.write("own-names", "127.0.1.1 head\n");
  folder.write("names", "10.7.0.1 head\n");
  const auto seeing = [&](const std::string& names, int host) {
    return hosts[host] + " unshare --mount sh -c 'mount --bind " + names +
           " /etc/hosts && exec \"$@\"' sh";
  };
  start_four(
      "", "head",
      {seeing("own-names", 0), seeing("own-names", 0), seeing("names", 2), seeing("names", 3)});
  BOOST_TEST(finish().report.at("recoveries").empty());
}

BOOST_AUTO_TEST_CASE(a_host_that_dies_in_silence_takes_its_logs_with_it) {
  start_four("--heartbeat-timeout 2s", "10.7.0.1", hosts);
  order(hosts[2] + " ip link set eth1 down");
  nodes[1]->signal_group(SIGKILL);
  nodes[1]->wait();
  remove_all(folder / "scratch-2");
  finish_with_replay_of({4, 5});
}

BOOST_AUTO_TEST_CASE(a_host_that_is_cut_off_stops_its_workers_and_returns_as_a_spare) {
  for (const bool both_ways : {true, false}) {
    start_four("--heartbeat-timeout 2s", "10.7.0.1", hosts);
    Running& node = *nodes.back();
    const pid_t worker = root->pid_of(7);
    drop_at(3, "");
    for (int host = 0; host < 3 && both_ways; ++host) drop_at(host, "ip saddr 10.7.0.4");
    await_end_of(worker);
    root->await_event({{"event", "node_lost"}});
    for (int host = 0; host < 4; ++host) heal(host);
    root->await_event({{"event", "node_joined"}, {"pid", node.pid()}, {"spare", true}});
    finish_with_replay_of({6, 7});
    BOOST_TEST(node.wait().status == 0);
  }
}

BOOST_AUTO_TEST_CASE(of_two_hosts_that_reach_only_the_root_one_is_given_up) {
  start_four("--heartbeat-timeout 2s", "10.7.0.1", hosts);
  drop_at(2, "ip saddr 10.7.0.2");
  const Ended ended = finish();
  BOOST_TEST(ended.says("it has no connection with"));
  BOOST_TEST((repeaters() == Workers{2, 3} || repeaters() == Workers{4, 5}));
}

BOOST_AUTO_TEST_CASE(a_twentieth_of_all_packets_may_be_lost) {
  for (int host = 0; host < 4; ++host)
    drop_at(host, "meta l4proto tcp numgen random mod 20 0 counter");
  start_four("--heartbeat-timeout 30s", "10.7.0.1", hosts);
  BOOST_TEST(finish().report.at("recoveries").empty());
  BOOST_TEST(!contains(shell(hosts[1] + " nft list ruleset").standard_output, "packets 0 "));
}

BOOST_AUTO_TEST_CASE(a_run_directory_that_is_not_shared_is_named_by_the_node_and_the_root) {
  start_root(kEightMixers + " --nodes 2 --listen 10.7.0.1:0 --key key --run-dir run", hosts[0]);
  Running& node =
      start_node(hosts[1] + " unshare --mount sh -c 'mount -t tmpfs none run && exec \"$@\"' sh");
  expect_error(node.wait(), 69, {"is not shared"});
  add_node(hosts[2]);
  const Ended ended = finish();
  BOOST_TEST((ended.says("is not shared with it") && ended.says("--run-dir")), ended.messages);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
