// How hosts find each other, and who is turned away.
#include <fstream>
#include <list>
#include <set>

#include "messages/transport/sockets.hpp"
#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

const std::string kTwo = kEightMixers + " --nodes 2 --listen 127.0.0.1:0";

struct Launches : ClusterBench {
  /// Starts `kEightMixers` three times, last to first, with `variables` in which # is the rank.
  void launch(const std::string& variables, const std::string& options = "") {
    for (const char rank : {'2', '1', '0'}) {
      std::string own = "env " + variables;
      std::ranges::replace(own, '#', rank);
      (rank == '0' ? root : nodes.emplace_back()) =
          start(kEightMixers + " --key key " + options, own);
    }
    const Ended ended = finish();
    BOOST_TEST(ended.all("node_joined").size() == 2U, ended.messages);
    for (const auto& node : std::exchange(nodes, {})) {
      const Ended other = node->wait();
      BOOST_TEST((other.status == 0 && other.messages.empty() && other.events.empty()));
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(joining, ClusterBench)

BOOST_AUTO_TEST_CASE(four_hosts_give_the_bytes_of_one_and_leave_nothing_behind) {
  start_four();
  BOOST_TEST(!files_in("scratch-2").empty());
  for (const fs::path& file : files_in("home")) BOOST_TEST(file.extension() != ".log");
  const Ended ended = finish();
  BOOST_TEST(repeaters().empty());
  std::set<std::string> names;
  for (int worker = 0; worker < 8; ++worker) names.insert(node_of(ended, worker));
  BOOST_TEST(names.size() == 4U);
  for (const auto& node : nodes) BOOST_TEST(node->wait().status == 0);
  for (const char* scratch : {"scratch-0", "scratch-2"}) BOOST_TEST(fs::is_empty(folder / scratch));
}

BOOST_AUTO_TEST_CASE(a_graph_loads_across_hosts_whose_nodes_came_first) {
  write_graph();
  const std::string job = "pagerank graph.txt --iterations 9 --workers 5";
  const ReservedPort port;
  const std::string at = port.at("localhost");
  // It finds the input and the key in the run directory, though it starts elsewhere.
  const auto node = start_shell("cd / && exec \"$U\" join " + at + " --run-dir \"$OLDPWD/run\"");
  const Ended ended = run(job + " --nodes 2 --run-dir run --listen " + at);
  BOOST_TEST((output() == undisturbed(job)), ended.messages);
  BOOST_TEST(node->wait().status == 0);
  BOOST_TEST(!exists(folder / "run"));
}

BOOST_AUTO_TEST_CASE(hosts_that_share_a_home_need_no_key_of_their_own) {
  start_root(kTwo + " --run-dir run");
  BOOST_TEST(start_node("", "").wait().status == 0);
  BOOST_TEST(root->wait().status == 0);
  const fs::perms others = fs::perms::group_all | fs::perms::others_all;
  BOOST_TEST(((fs::status(folder / "home/cluster.key").permissions() & others) == fs::perms::none));
}

BOOST_AUTO_TEST_CASE(a_node_is_done_only_when_the_output_is_published) {
  shell("mkfifo unread");
  start_root(kTwo + " --key key -o unread");
  Running& node = add_node();
  root->await_event({{"event", "root_traffic"}});
  root->signal_root(SIGTERM);
  BOOST_TEST(root->wait().status == 75);
  BOOST_TEST(node.wait().status == 75);
}

BOOST_AUTO_TEST_CASE(a_run_goes_on_while_nobody_reads_its_messages) {
  // The pipe is full from the start.
  root = start_shell(R"(mkfifo unread; exec 3<>unread; head -c 65536 /dev/zero >&3
      exec "$T" run )" +
                     kTwo + R"( --key key -o out.tsv --events "$RECORD.events" 2>&3)");
  address = root->await_event({{"event", "run_started"}}).at("address");
  BOOST_TEST(add_node().wait().status == 0);
  BOOST_TEST((output() == undisturbed(kEightMixers)));
}

BOOST_AUTO_TEST_CASE(a_lease_of_another_host_holds_where_its_lock_does_not_show) {
  fs::create_directory(folder / "run");
  // The first word is its term in seconds.
  folder.write("run/understudy.lease", "20 00 elsewhere 1\n");
  auto renewing =
      start_shell("for i in $(seq 1200); do echo >>run/understudy.lease; sleep 0.1; done");
  expect_error(run(kEightMixers + " --run-dir run"), 2, {"a run on another host"});
  renewing.reset();
  folder.write("run/understudy.lease", "0.5 00 elsewhere 1\n");
  expect_right(run(kEightMixers + " --run-dir run"), kEightMixers);
}

BOOST_AUTO_TEST_CASE(workers_listen_within_the_ports_that_are_given) {
  hold("5");
  start_root(kTwo + " --key key --processes 2 --ports 23450-23699");
  add_node();
  await_held("5", 8);
  for (const int worker : {0, 2, 4, 6}) {
    const std::vector<std::uint16_t> ports = loopback_ports_of({root->pid_of(worker)});
    BOOST_TEST((ports.size() == 1 && ports[0] >= 23450 && ports[0] <= 23699));
  }
  finish();
}

BOOST_AUTO_TEST_CASE(a_node_without_the_key_is_told_so_and_the_run_waits_for_another) {
  start_root(kTwo + " --key key");
  shell("exec \"$T\" keygen other");
  Running& wrong = start_node("", "--key other");
  Running& without = start_node("", "");
  expect_error(wrong.wait(), 69, {"the wrong key", "other"});
  expect_error(without.wait(), 69, {"no key", "cluster.key", "keygen"});
  folder.write("junk", "no key");
  expect_error(start_node("", "--key junk").wait(), 2, {"junk cannot be used as a key"});
  add_node();
  const Ended ended = finish();
  BOOST_TEST(ended.says("from 127.0.0.1 was refused: it has the wrong key"));
  BOOST_TEST(ended.says("from 127.0.0.1 was refused: it has no key"));
  BOOST_TEST(ended.all("warning").size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_node_of_another_build_or_input_is_refused_and_the_run_waits_for_another) {
  start_root(kTwo + " --key key");
  expect_error(shell("exec \"$U\" join " + address + " --key key"), 69, {"another build"});
  add_node();
  BOOST_TEST(finish().says("cannot take part: it runs another build"));

  write_graph();
  start_root("wcc graph.txt --nodes 2 --listen 127.0.0.1:0 --key key");
  std::ofstream(folder / "graph.txt", std::ios::app) << "1 2\n";
  expect_error(shell("exec \"$U\" join " + address + " --key key"), 69,
               {"another view of the input"});
  root->await_event({{"event", "warning"}});
  root->signal_root(SIGINT);
  expect_error(root->wait(), 75, {"another view of the input", "graph.txt"});
}

BOOST_AUTO_TEST_CASE(a_host_that_never_comes_is_an_error_and_no_hang) {
  expect_error(run(kTwo + " --key key --join-timeout 500ms"), 69, {"only 1 of 2 nodes"});
  const ReservedPort unserved;
  expect_error(
      shell("exec \"$T\" join " + unserved.at("127.0.0.1") + " --key key --join-timeout 200ms"), 69,
      {"no root was found", "Connection refused"});
  start_root(kTwo + " --key key");
  expect_error(run(kEightMixers + " --key key --listen " + address), 69,
               {"cannot listen on " + address});
  root->signal_root(SIGINT);
  BOOST_TEST(root->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(bad_usage_is_named) {
  const std::map<std::string, std::string> causes{
      {"--nodes 2", "--nodes needs --listen"},
      {"--listen a:b", "--listen"},
      {"--listen '[::1'", "--listen"},
      {"--listen :0 --processes 0", "--processes 0"},
      {"--listen :0 --ports 9-8", "--ports"},
      {"--hosts a,-oProxyCommand=x", "--hosts"},
      {"--listen localhost:0 --key none", "no key in none"},
      {"--fault kill-node:0@1", "not on the root's host"}};
  for (const auto& [options, cause] : causes)
    expect_error(run(kEightMixers + " " + options), 2, {cause});
  expect_error(shell("exec \"$T\" keygen key"), 2, {"exists already"});
  expect_error(shell("exec \"$T\" join :7420"), 2, {"needs the root's host"});
}

BOOST_AUTO_TEST_CASE(strays_at_the_door_keep_no_node_out) {
  start_root(kTwo + " --key key");
  const auto listening = engine::resolve(
      {engine::kLoopback,
       static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)))});
  // More than the root lets wait: silent, half way through a handshake, and speaking HTTP.
  std::list<engine::Descriptor> strays;
  for (int count = 0; count < 450; ++count) {
    const int stray = strays.emplace_back(engine::start_connecting(listening.front())).get();
    const std::string_view words = count % 3 == 0   ? ""
                                   : count % 3 == 1 ? "\x16\x03\x01"
                                                    : "GET /\r\n\r\n";
    ::send(stray, words.data(), words.size(), MSG_NOSIGNAL);
  }
  add_node();
  BOOST_TEST(finish().all("warning").empty());
}

BOOST_AUTO_TEST_CASE(the_messages_of_the_root_go_by_nodes_and_not_by_workers) {
  double seconds = 0;
  const auto messages = [&](int steps) -> double {
    start_root(
        "mixer --workers 36 --nodes 3 --processes 1 --listen 127.0.0.1:0 --key key "
        "--recovery global --checkpoint-every 1h --heartbeat-timeout 1h --steps " +
        std::to_string(steps));
    add_node();
    add_node();
    const Ended ended = root->wait();
    BOOST_TEST(ended.status == 0, ended.messages);
    seconds = ended.report.at("seconds").at("total");
    return ended.report.at("root_traffic").at("messages");
  };
  // A barrier costs none, so the count follows the time. Each second, a node sends at most 20, for
  // all of its workers, and each of the 12 workers beside the root sends 10, or more at first.
  const double of_short_run = messages(10);
  const double added = messages(110) - of_short_run;
  BOOST_TEST(added < 400 + (3 * 20 + 12 * 10) * seconds);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(launchers, Launches)

BOOST_AUTO_TEST_CASE(one_command_finds_its_part_from_the_variables_of_each_launcher) {
  launch("SLURM_PROCID=# SLURM_NTASKS=3 SLURM_STEP_NODELIST=n1 SLURM_JOB_ID=5 SLURM_STEP_ID=0");
  const ReservedPort port;
  launch("RANK=# WORLD_SIZE=3 MASTER_ADDR=127.0.0.1 MASTER_PORT=" +
         std::to_string(port.number() - 1));
  launch("JOB_COMPLETION_INDEX=#", "--nodes 3 --listen " + port.at("localhost"));
}

BOOST_AUTO_TEST_CASE(a_refused_node_ends_the_run_only_if_nobody_will_replace_it) {
  const std::string options = " --key key --join-timeout 1h";
  const std::string slurm = "env SLURM_NTASKS=2 SLURM_STEP_NODELIST=n1 SLURM_PROCID=";
  start_root(kEightMixers + options, slurm + "0");
  expect_error(shell("exec \"$U\" join " + address + options), 69, {"another build"});
  root->await_event({{"event", "warning"}});
  BOOST_TEST(!root->has_ended());
  expect_error(start("wcc graph.txt" + options, slurm + "1")->wait(), 69, {"another build"});
  expect_error(root->wait(), 69, {"error: ", "cannot take part: it runs another build"});

  folder.write("remote shell", "exec sh -c \"$(echo \"$2\" | sed s/test_jobs/understudy/)\"\n");
  expect_error(
      run(kEightMixers + options + " --ssh \"sh 'remote shell'\" --hosts localhost,127.0.0.2"), 69,
      {"cannot take part: it runs another build"});
}

BOOST_AUTO_TEST_CASE(an_interactive_slurm_shell_is_no_launch_but_an_srun_within_it_is) {
  const std::string step = "SLURM_NTASKS=3 SLURM_STEP_NODELIST=n1 SLURM_PTY_PORT=4000 ";
  const std::string job = kEightMixers + " --join-timeout 1s";
  expect_right(start(job, "env SLURM_PROCID=0 " + step)->wait(), kEightMixers);
  const auto terminal = start_shell("exec script -qc 'echo $$ >task; exec sleep 900' /dev/null");
  await("the shell", [&] { return read_text(folder / "task").ends_with('\n'); });
  expect_right(start(job, "env SLURM_PROCID=0 SLURM_TASK_PID=$(cat task) " + step)->wait(),
               kEightMixers);

  launch(step + "SLURM_PROCID=# SLURM_TASK_PID=$$");
  const auto wrapper = start_shell("exec sleep 900");
  launch(step + "SLURM_PROCID=# SLURM_TASK_PID=" + std::to_string(wrapper->pid()));
}

BOOST_AUTO_TEST_CASE(variables_that_launch_no_cluster_change_nothing) {
  for (const auto& [variables, options] :
       {std::pair("SLURM_PROCID=0 SLURM_NTASKS=4", ""),
        {"JOB_COMPLETION_INDEX=3", ""},
        {"RANK=1 WORLD_SIZE=2 MASTER_ADDR=127.0.0.1", " --nodes 1"}}) {
    expect_right(start(kEightMixers + options, std::string("env ") + variables)->wait(),
                 kEightMixers);
  }
}

BOOST_AUTO_TEST_CASE(mpirun_starts_a_cluster) {
  // Each mpirun makes and removes one folder in $TMPDIR, and so can trip another.
  const Ended ended =
      start(kEightMixers + " --key key --fault kill:7@4",
            "env TMPDIR=\"$PWD\" mpirun --allow-run-as-root --oversubscribe --bind-to none "
            "--mca oob_tcp_if_include lo -np 3")
          ->wait();
  expect_right(ended, kEightMixers);
  BOOST_TEST(ended.all("node_joined").size() == 2U);
  BOOST_TEST(ended.report.at("recoveries").size() == 1U);
}

BOOST_AUTO_TEST_CASE(
    hosts_are_started_through_a_remote_shell_and_without_failover_end_with_the_root) {
  folder.write("remote shell",
               "[ $1 != 127.0.0.9 ] || exit 255\n"
               "cd /; SSH_CONNECTION='127.0.0.1 1 127.0.0.2 22' exec sh -c \"$2\"\n");
  const std::string hosts = kEightMixers + " --key key --ssh \"sh 'remote shell'\" --hosts ";
  const Ended ended = run(hosts + "127.0.0.2,127.0.0.3");
  expect_right(ended, kEightMixers);
  BOOST_TEST(contains(node_of(ended, 0), "#"), "the root's host is not among them");
  expect_error(run(hosts + "localhost,127.0.0.9"), 69, {"127.0.0.9", "status 255"});
  expect_right(run(hosts + "localhost,127.0.0.9,127.0.0.2 --nodes 2"), kEightMixers);

  root = start_held(hosts + "localhost,127.0.0.2 --failover off", "5", 8);
  const pid_t node = root->await_event({{"event", "node_joined"}}).at("pid");
  root->signal_root(SIGKILL);
  await_end_of(node);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
