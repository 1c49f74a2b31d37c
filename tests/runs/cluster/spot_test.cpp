// Hosts that share nothing but a bucket and a key, each with a network and a disk of its own.
#include "runs/cluster/lease_files.hpp"
#include "tests/runs/cluster/network.hpp"
#include "tests/storage/test_store.hpp"

namespace understudy::testing {
namespace {

const std::string kLongJob = kEightMixers + " --steps 600";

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
      ' sh "$T" )" + words +
                       " --key key");
  }

  void join(int host) { machines.at(host) = start_on(host, "join --run-dir " + url + "/run"); }

  Json status() { return ask("status " + url + "/run"); }

  /// Returns the root's process once all workers are at work under it, or have reached the end.
  pid_t await_progress(pid_t unless = 0) {
    await("the run to begin",
          [&] { return !engine::storage().list(url + "/run/manifests").empty(); });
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

  void await_all_hosts() {
    await(
        "four hosts", [&] { return engine::newest_lease(url + "/run").value().hosts == 4; },
        kSeldom);
  }

  void replace_root(const std::function<void(int)>& strike,
                    const std::function<void(int)>& restore) {
    const pid_t old_root = await_progress();
    const auto found = std::ranges::find(machines, old_root, &Running::pid);
    const auto host = static_cast<int>(found - machines.begin());
    strike(host);
    await_progress(old_root);
    restore(host);
    await_all_hosts();
  }

  void expect_success() {
    for (const auto& machine : machines) {
      if (machine)
        std::filesystem::remove("/proc/" + std::to_string(machine->pid()) + "/cwd/hold-finish");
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
  await_all_hosts();
  expect_success();
}

BOOST_AUTO_TEST_CASE(a_root_that_freezes_or_is_cut_off_is_replaced_and_returns_as_a_node) {
  replace_root([&](int host) { machines[host]->signal_group(SIGSTOP); },
               [&](int host) { machines[host]->signal_group(SIGCONT); });
  const auto reconnect = [&](int host) { heal(host); };
  replace_root([&](int host) { drop_at(host, ""); }, reconnect);
  // This one still renews its lease, so its nodes must have it yield.
  replace_root([&](int host) { drop_at(host, "ip saddr != 10.7.0.100"); }, reconnect);
  expect_success();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
