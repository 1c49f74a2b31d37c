// Hosts in network namespaces of a test's own.
#pragma once

#include <cstdlib>
#include <iostream>

#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {

struct SkipWithoutNamespaces {
  SkipWithoutNamespaces() {
    const Ended tried = Bench().shell(
        "unshare --net --mount sh -ec 'ip link add name hub type bridge; ip link add type veth; "
        "nft add table inet t'");
    if (tried.status == 0) return;
    std::cout << "no network namespaces here: " << tried.messages << std::flush;
    std::_Exit(77);
  }
};

/// Host N is 10.7.0.N+1 and fd07::N+1 on one bridge, and has a second interface that leads nowhere.
/// Each namespace lasts as long as a process of this object does.
struct Network : ClusterBench {
  Network() : hub(add_namespace()) {
    order(hub + " ip link add hub type bridge; " + hub + " ip link set hub up");
    for (int host = 0; host < 4; ++host) add_host();
  }

  void add_host() {
    hosts.push_back(add_namespace());
    order("H='" + hosts.back() + "' B='" + hub + "' N=" + std::to_string(hosts.size()) +
          " P=" + std::to_string(holders.back()->pid()) + R"(
      $H ip link set lo up
      $H ip link add eth0 type veth peer name unused; $H ip address add 192.168.$N.1/24 dev eth0
      $H ip link set eth0 up
      $B ip link add port$N type veth peer name eth1 netns $P; $B ip link set port$N master hub up
      $H ip address add 10.7.0.$N/24 dev eth1; $H ip address add fd07::$N/64 dev eth1 nodad
      $H ip link set eth1 up
      $H nft add table inet faults
      $H nft add chain inet faults in '{ type filter hook input priority 0; }')");
  }

  /// Returns the start of a command that runs in it.
  std::string add_namespace() {
    const Running& holder = *holders.emplace_back(
        start_shell("exec unshare --net sh -c 'echo in >&2; exec sleep 900'"));
    await("a namespace", [&] { return holder.messages().ends_with('\n'); });
    // Without one, the orders that follow would change the machine's own network.
    BOOST_TEST_REQUIRE(holder.messages() == "in\n");
    return "nsenter --net=/proc/" + std::to_string(holder.pid()) + "/ns/net";
  }

  void order(const std::string& lines) {
    const Ended ended = shell("set -e; " + lines);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  }

  /// The host drops those packets as they come in.
  void drop_at(int host, const std::string& packets) {
    order(hosts[host] + " nft add rule inet faults in iifname eth1 " + packets + " drop");
  }
  void heal(int host) { order(hosts[host] + " nft flush chain inet faults in"); }

  std::vector<std::unique_ptr<Running>> holders;
  std::string hub;  ///< The namespace of the bridge.
  std::vector<std::string> hosts;
};

}  // namespace understudy::testing
