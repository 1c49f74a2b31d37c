#include "tests/runs/cluster/cluster_bench.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include "messages/transport/sockets.hpp"

namespace understudy::testing {

// Sockets with SO_REUSEADDR, as the root's is, may share a port as long as only one listens.
ReservedPort::ReservedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  const sockaddr_in any_port{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  BOOST_TEST_REQUIRE(::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0);
  BOOST_TEST_REQUIRE(
      ::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port) == 0);
}

int ReservedPort::number() const { return engine::near_end(socket_).port; }

ClusterBench::ClusterBench() { BOOST_TEST_REQUIRE(shell("exec \"$T\" keygen key").status == 0); }

void ClusterBench::start_root(const std::string& command, const std::string& host) {
  root = start(command, host);
  address = root->await_event({{"event", "run_started"}}).at("address");
}

Running& ClusterBench::start_node(const std::string& host, const std::string& options) {
  const std::string scratch = " --scratch-dir scratch-" + std::to_string(nodes.size() + 1) + " ";
  return *nodes.emplace_back(
      start_shell("exec " + host + " \"$T\" join '" + address + "'" + scratch + options));
}

Running& ClusterBench::add_node(const std::string& host) {
  Running& node = start_node(host);
  root->await_event({{"event", "node_joined"}, {"pid", node.pid()}});
  return node;
}

void ClusterBench::start_four(const std::string& options, const std::string& listen,
                              const std::vector<std::string>& hosts) {
  begin_trace();
  hold("5");
  start_root(kEightMixers +
                 " --processes 2 --nodes 4 --key key --checkpoint-every 3 --scratch-dir " +
                 "scratch-0 --listen '" + listen + ":0' " + options,
             hosts.at(0));
  for (std::size_t host = 1; host < 4; ++host) add_node(hosts.at(host));
  await_held("5", 8);
  root->await_event({{"event", "checkpoint_committed"}});
}

Ended ClusterBench::finish() {
  release("5");
  Ended ended = root->wait();
  expect_right(ended, kEightMixers);
  return ended;
}

Ended ClusterBench::finish_with_replay_of(const Workers& workers) {
  Ended ended = finish();
  BOOST_TEST(repeaters() == workers, boost::test_tools::per_element());
  BOOST_TEST(!ended.report.at("recoveries").empty());
  for (const Json& recovery : ended.report["recoveries"]) {
    BOOST_TEST(recovery.at("kind") == "confined", ended.messages);
  }
  return ended;
}

Json ClusterBench::await_root(std::size_t count) {
  std::vector<Json> starts;
  await("root " + std::to_string(count), [&] {
    starts = Ended{.events = root->events()}.all("run_started");
    return starts.size() >= count;
  });
  return starts[count - 1];
}

std::string ClusterBench::node_of(const Ended& ended, int worker) {
  std::string node;
  for (const Json& started : ended.all("worker_started")) {
    if (started.at("worker") == worker) node = started.at("node");
  }
  return node;
}

void await_end_of(pid_t process) {
  await("the end of process " + std::to_string(process), [&] {
    const std::string status = read_text("/proc/" + std::to_string(process) + "/status");
    return status.empty() || contains(status, "State:\tZ");
  });
}

}  // namespace understudy::testing
