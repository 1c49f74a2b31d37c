// Hosts that share nothing but a bucket and a key, each with a network and a disk of its own.
#include "storage/storage.hpp"
#include "tests/runs/cluster/network.hpp"
#include "tests/storage/test_store.hpp"

namespace understudy::testing {
namespace {

const std::string kLongJob = kEightMixers + " --steps 400";

struct SpotCluster : Network {
  SpotCluster() {
    order(hub + " ip address add 10.7.0.100/24 dev hub; " + hub + " ip link set lo up");
    store.emplace(TestStore::Place{hub, "10.7.0.100"});
    url = store->new_folder();
    machines.resize(4);
    for (int host = 1; host < 4; ++host) join(host);
    machines[0] = start_on(0, "run " + kLongJob + " --pause 20 --nodes 4 --listen 10.7.0.1:7420" +
                                  " --heartbeat-timeout 2s --checkpoint-every 10 --run-dir " + url +
                                  "/run -o " + url + "/out.tsv --report " + url + "/report.json");
    await_progress();
  }

  /// The host's workers wait in `finish` until `expect_success`.
  std::unique_ptr<Running> start_on(int host, const std::string& words) {
    return start_shell("export " + store->environment() + " KEY=\"$(cat key)\"; exec " +
                       hosts[host] + R"( unshare --mount sh -ec '
        mount -t tmpfs none "$PWD"; cd "$PWD"; echo "$KEY" >key; touch hold-finish; exec "$@"
      ' sh "$T" )" + words + " --key key");
  }

  void join(int host) { machines.at(host) = start_on(host, "join --run-dir " + url + "/run"); }

  Json status() { return ask("status " + url + "/run"); }

  /// Returns the root's process once all workers are at work under it, or have reached the end.
  pid_t await_progress(pid_t unless = 0) {
    await("the run to begin", [&] { return !engine::storage().list(url + "/run/manifests").empty(); });
    const Json before = status().at("checkpoint");
    Json now;
    const auto goes_on = [&] {
      now = status();
      if (now.at("live").is_null() || now["launches"].back().at("pid") == unless) return false;
      return now.at("checkpoint") > before || now["live"].at("phase") == "finish";
    };
    await("progress", goes_on, kSeldom);
    return now["launches"].back().at("pid");
  }

  void await_message(int host, const std::string& text) {
    await(text, [&] { return contains(machines[host]->messages(), text); });
  }

  void expect_success() {
    for (const auto& machine : machines) {
      if (machine) std::filesystem::remove("/proc/" + std::to_string(machine->pid()) + "/cwd/hold-finish");
    }
    for (const auto& machine : machines) {
      if (!machine) continue;
      const Ended ended = machine->wait();
      BOOST_TEST(ended.status == 0, ended.messages);
    }
    BOOST_TEST((engine::storage().get(url + "/out.tsv") == undisturbed(kLongJob)));
    const Json report = Json::parse(engine::storage().get(url + "/report.json").value());
    BOOST_TEST((report.at("status") == "succeeded" && report.at("resumed_from") > 0), report);
    BOOST_TEST(engine::S3Client().list(url + "/run/").size() == 1U);
  }

  std::optional<TestStore> store;
  std::string url;
  std::vector<std::unique_ptr<Running>> machines;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(on_spot_hosts, SpotCluster,
                         *boost::unit_test::fixture<SkipWithoutNamespaces>() *
                             boost::unit_test::fixture<SkipWithoutStore>())

BOOST_AUTO_TEST_CASE(every_host_is_killed_and_replaced_in_turn) {
  for (int host = 0; host < 4; ++host) {
    const pid_t killed = machines[host]->pid();
    order(hosts[host] + " ip link set eth1 down");
    machines[host].reset();
    add_host();
    machines.emplace_back();
    join(host + 4);
    await_progress(killed);
  }
  for (int host = 4; host < 8; ++host) await_message(host, " the run ");
  expect_success();
}

BOOST_AUTO_TEST_CASE(a_frozen_root_is_replaced_and_returns_as_a_node) {
  machines[0]->signal_group(SIGSTOP);
  await_progress(machines[0]->pid());
  machines[0]->signal_group(SIGCONT);
  await_message(0, "joined the run at");
  expect_success();
}

BOOST_AUTO_TEST_CASE(a_root_that_is_cut_off_is_replaced_and_returns_as_a_node) {
  drop_at(0, "");
  await_progress(machines[0]->pid());
  heal(0);
  await_message(0, "joined the run at");
  expect_success();
}

BOOST_AUTO_TEST_CASE(a_root_that_reaches_only_the_store_yields_to_its_nodes) {
  drop_at(0, "ip saddr != 10.7.0.100");
  await_progress(machines[0]->pid());
  heal(0);
  await_message(0, "joined the run at");
  expect_success();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
