// A node takes over from a root that is lost. The hosts share a folder.
#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

const std::string kFailsOver = " --heartbeat-timeout 1s --run-dir run --report report.json";
const std::string kTwoHosts = " --nodes 2 --listen 127.0.0.1:0 --key key --checkpoint-every 3";

struct Failover : ClusterBench {
  Json report() const { return Json::parse(read_text(folder / "report.json")); }

  void kill_root() {
    root->signal_group(SIGKILL);
    root->wait();
  }

  /// Returns all that they have said.
  std::string expect_nodes_to_exit(int status) {
    std::string messages;
    for (const auto& node : std::exchange(nodes, {})) {
      const Ended ended = node->wait();
      BOOST_TEST(ended.status == status, ended.messages);
      messages += ended.messages;
    }
    return messages;
  }

  void expect_success() {
    release("5");
    const std::string messages = expect_nodes_to_exit(0);
    BOOST_TEST((output() == undisturbed(kEightMixers)), messages);
    BOOST_TEST(report().at("status") == "succeeded");
    BOOST_TEST(!exists(folder / "run/manifests"));
    expect_no_marks();
  }

  void expect_no_marks() const {
    for (const fs::path& file : fs::directory_iterator(folder.path()))
      BOOST_TEST(!file.filename().native().starts_with(".understudy"), file);
  }

  /// On a host that has nothing but the run directory in common with the others.
  Json ask_elsewhere(const std::string& words) {
    const Ended ended = shell("UNDERSTUDY_HOME=elsewhere exec \"$T\" " + words + " --json");
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    return Json::parse(ended.standard_output);
  }

  /// Unlike `start`, it gives the same words each time.
  std::unique_ptr<Running> start_exactly(const std::string& command) {
    return start_shell("exec \"$T\" run " + command + " -o out.tsv");
  }

  /// A root with one node, whose workers wait in superstep 5. Its result goes to standard output.
  void start_printing(const std::string& before, const std::string& command) {
    hold("5");
    root = start_shell(before + " exec \"$T\" run " + command + kTwoHosts + kFailsOver +
                       " --events \"$RECORD.events\"");
    address = root->await_event({{"event", "run_started"}}).at("address");
    add_node();
    await_held("5", 8);
    root->await_event({{"event", "checkpoint_committed"}});
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(failing_over, Failover)

BOOST_AUTO_TEST_CASE(one_root_after_another_is_killed_and_the_last_node_finishes_the_run) {
  start_four(kFailsOver);
  const Json first = await_root(1);
  kill_root();
  const Json second = await_root(2);
  BOOST_TEST((second.at("id") == first.at("id") && second.at("resumed_from") == 3), second);
  std::erase_if(nodes, [&](const auto& node) { return node->pid() == second.at("pid"); });
  BOOST_TEST(nodes.size() == 2U);
  BOOST_TEST(await_root(3).at("resumed_from") == 3);
  expect_success();
  BOOST_TEST(contains(report().at("warnings").at(0), "has taken the run over"));
  BOOST_TEST(ask_elsewhere("status run").at("state") == "succeeded");
}

BOOST_AUTO_TEST_CASE(a_run_without_a_checkpoint_or_a_run_directory_keeps_its_id) {
  hold("5");
  const std::string command = kEightMixers + kTwoHosts +
                              " --checkpoint-every 1h --report report.json --events events.jsonl";
  root = start_exactly(command);
  await("the root", [&] { return contains(root->messages(), "nodes join at "); });
  address = text_after({.messages = root->messages()}, "nodes join at ");
  start_node();
  await_held("5", 8);
  const std::string id = ask("status").at("id");
  kill_root();
  await("the next root", [&] { return contains(nodes[0]->messages(), "nodes join at "); });
  BOOST_TEST(contains(nodes[0]->messages(), "as run " + id));
  // The same command does not start a second run beside it.
  nodes.push_back(start_exactly(command));
  await("it to join", [&] { return contains(nodes[1]->messages(), "joined the run at"); });
  BOOST_TEST(contains(read_text(folder / "events.jsonl"), "run_started"));
  expect_success();
  BOOST_TEST(ask("runs").size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_same_command_is_refused_while_the_first_root_lives) {
  const std::string command = kEightMixers + kTwoHosts + " --nodes 1 --run-dir run";
  hold("5");
  root = start_exactly(command);
  await_held("5", 8);
  expect_error(start_exactly(command)->wait(), 2, {"is in use"});
}

BOOST_AUTO_TEST_CASE(the_same_command_leads_at_once_when_every_host_has_left) {
  const std::string command = kEightMixers + kTwoHosts + kFailsOver +
                              " --nodes 1 --on-sigterm hand-over --grace 1s --join-timeout 4s";
  hold("5");
  root = start_exactly(command);
  await_held("5", 8);
  kill_root();
  nodes.push_back(start_shell("exec \"$T\" join --run-dir run --key key --join-timeout 2s"));
  await("the next root", [&] { return contains(nodes[0]->messages(), "nodes join at "); });
  nodes[0]->signal_root(SIGTERM);
  expect_nodes_to_exit(75);
  release("5");
  const Ended ended = start_exactly(command)->wait();
  BOOST_TEST((ended.status == 0 && !ended.says("another process is the root")), ended.messages);
  BOOST_TEST((output() == undisturbed(kEightMixers)));
}

BOOST_AUTO_TEST_CASE(a_file_on_standard_input_is_read_by_the_next_root) {
  folder.write("text", "twelve bytes\n");
  const std::string job = "meter --workers 8 --read-again 8 ";
  const std::string expected = shell("exec \"$T\" run " + job + "text").standard_output;
  start_printing("exec <text;", job + "- -o out.tsv");
  kill_root();
  release("5");
  expect_nodes_to_exit(0);
  BOOST_TEST(output() == expected);
}

BOOST_AUTO_TEST_CASE(a_run_that_has_lost_all_hosts_can_be_stopped_for_good) {
  root = start_held(kEightMixers + kTwoHosts + kFailsOver + " --nodes 1", "5", 8);
  kill_root();
  BOOST_TEST(ask("stop run").at("state") == "stopped");
  BOOST_TEST(shell("exec \"$T\" join --run-dir run --key key --join-timeout 200ms").status == 75);
  expect_no_marks();
}

BOOST_AUTO_TEST_CASE(cleaning_a_lost_run_removes_its_marks) {
  root = start_held(kEightMixers + kTwoHosts + kFailsOver + " --nodes 1", "5", 8);
  kill_root();
  ask("clean run");
  expect_no_marks();
}

BOOST_AUTO_TEST_CASE(a_frozen_root_returns_as_a_node_and_prints_the_result) {
  start_printing("", kEightMixers);
  root->signal_group(SIGSTOP);
  await_root(2);
  const std::vector<fs::path> manifests = files_in("run/manifests");
  root->signal_group(SIGCONT);
  root->await_event({{"event", "node_joined"}, {"pid", root->pid()}});
  BOOST_TEST(files_in("run/manifests") == manifests);
  release("5");
  const Ended ended = root->wait();
  BOOST_TEST((ended.status == 0 && ended.says("joins it as a node")), ended.messages);
  BOOST_TEST((ended.standard_output == undisturbed(kEightMixers)));
  expect_nodes_to_exit(0);
  BOOST_TEST(report().at("status") == "succeeded");
}

BOOST_AUTO_TEST_CASE(a_root_that_froze_while_it_printed_does_not_print_again) {
  const std::string job = kEightMixers + " --cells 2000";
  shell("mkfifo pipe");
  const auto reader = start_shell(
      "exec <pipe; head -c 1; touch begun; while [ -e begun ]; do sleep 0.05; done; exec cat");
  start_printing("exec >pipe;", job);
  release("5");
  await("the first byte", [&] { return exists(folder / "begun"); });
  root->signal_group(SIGSTOP);
  expect_nodes_to_exit(0);
  root->signal_group(SIGCONT);
  remove(folder / "begun");
  const Ended ended = root->wait();
  const std::string printed = reader->wait().standard_output;
  BOOST_TEST(undisturbed(job).starts_with(printed));
  if (ended.status == 0) {
    BOOST_TEST((printed == undisturbed(job)));
  } else {
    BOOST_TEST((read_text(text_after(ended, "The whole output is in ")) == undisturbed(job)));
  }
}

BOOST_AUTO_TEST_CASE(a_root_that_wakes_after_the_end_changes_nothing) {
  start_four(kFailsOver);
  root->signal_group(SIGSTOP);
  await_root(2);
  release("5");
  expect_nodes_to_exit(0);
  BOOST_TEST((output() == undisturbed(kEightMixers)));
  folder.write("out.tsv", "mine");
  root->signal_group(SIGCONT);
  BOOST_TEST(root->wait().status == 0);
  BOOST_TEST(output() == "mine");
  BOOST_TEST(report().at("status") == "succeeded");
  BOOST_TEST(files_in("run").size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_pipes_of_a_dead_root_are_files_in_the_run_directory) {
  folder.write("text", "twelve bytes\n");
  const std::string job = "meter --workers 8 --read-again 8 ";
  const std::string expected = shell("exec \"$T\" run " + job + "text").standard_output;
  shell("mkfifo pipe");
  start_printing("cat text >pipe &", job + "pipe");
  kill_root();
  remove(folder / "pipe");
  release("5");
  const Ended ended = nodes[0]->wait();
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  const std::string named = text_after(ended, "its standard output, so it goes to ");
  BOOST_TEST(fs::path(named).parent_path() == canonical(folder / "run"));
  BOOST_TEST((read_text(named) == expected && ended.standard_output.empty()));
  BOOST_TEST(ask_elsewhere("status run").at("outputs").at("") == named);
}

BOOST_AUTO_TEST_CASE(status_and_stop_follow_the_new_root_from_any_host) {
  start_four(kFailsOver + " --pause 100");
  kill_root();
  const Json second = await_root(2);
  Json status;
  const auto lists_workers = [&] {
    status = ask_elsewhere("status run");
    return !status.at("live").is_null();
  };
  await("the workers' table", lists_workers, kSeldom);
  BOOST_TEST(status.at("state") == "running");
  BOOST_TEST(status.at("launches").back().at("pid") == second.at("pid"));
  BOOST_TEST(status["live"].at("workers").size() == 8U);
  BOOST_TEST(ask_elsewhere("stop run --now").at("state") == "stopped");
  expect_nodes_to_exit(75);

  release("5");
  BOOST_TEST(shell("exec \"$T\" resume run --nodes 1").status == 0);
  BOOST_TEST((output() == undisturbed(kEightMixers)));
  BOOST_TEST(files_in("run").empty());
}

BOOST_AUTO_TEST_CASE(a_root_that_is_killed_while_it_stops_is_not_replaced) {
  start_four(kFailsOver);
  root->signal_root(SIGTERM);
  await("the request to stop", [&] {
    return std::ranges::any_of(files_in("run"),
                               [](const fs::path& file) { return contains(file, "request-stop"); });
  });
  kill_root();
  expect_nodes_to_exit(75);
  BOOST_TEST(Ended{.events = root->events()}.all("run_started").size() == 1U);
  BOOST_TEST(ask_elsewhere("status run").at("state") == "stopped");
}

BOOST_AUTO_TEST_CASE(a_root_that_is_preempted_can_hand_the_run_over) {
  start_four(kFailsOver + " --on-sigterm hand-over --grace 1s");
  root->signal_root(SIGTERM);
  BOOST_TEST(root->wait().status == 75);
  await_root(2);
  expect_success();
}

BOOST_AUTO_TEST_CASE(a_bug_under_the_new_root_fails_the_run_on_every_host) {
  start_four(kFailsOver + " --bug fatal --bug-at 7");
  kill_root();
  await_root(2);
  release("5");
  BOOST_TEST(contains(expect_nodes_to_exit(1), "the model diverged"));
  BOOST_TEST(Ended{.events = root->events()}.all("run_started").size() == 2U);
}

BOOST_AUTO_TEST_CASE(after_all_hosts_are_lost_a_join_alone_finishes_the_run) {
  start_four(kFailsOver);
  nodes.clear();
  kill_root();
  expect_error(shell("exec \"$U\" join --run-dir run --key key --join-timeout 1s"), 69,
               {"another build"});
  nodes.push_back(start_shell("exec \"$T\" join --run-dir run --key key --join-timeout 4s"));
  BOOST_TEST(await_root(2).at("resumed_from") == 3);
  expect_success();
  const Ended late = shell("exec \"$T\" join --run-dir run --key key --join-timeout 200ms");
  BOOST_TEST((late.status == 0 && late.says("has already ended")), late.messages);
  remove(folder / "out.tsv");
  // A task of a later launch has done nothing, whatever the earlier one achieved.
  expect_error(shell("OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 exec \"$T\" run mixer "
                     "--run-dir run --key key --join-timeout 200ms"),
               69, {"no root was found"});
}

BOOST_AUTO_TEST_CASE(nodes_from_ssh_outlive_their_root) {
  folder.write("remote shell", "UNDERSTUDY_HOME=home-$1 exec sh -c \"$2\"\n");
  root = start_held(kEightMixers + kFailsOver +
                        " --ssh \"sh 'remote shell'\" --hosts localhost,127.0.0.2,127.0.0.3",
                    "5", 8);
  const std::vector<Json> joined = Ended{.events = root->events()}.all("node_joined");
  kill_root();
  await_root(2);
  release("5");
  for (const Json& node : joined) await_end_of(node.at("pid"));
  BOOST_TEST(Ended{.events = root->events()}.all("node_joined").size() == 3U);
  expect_success();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
