// Finding runs again: runs, status, logs, stop, resume and clean.

#include "runs/registry/database.hpp"
#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_SUITE(registry, TallyBench)

BOOST_AUTO_TEST_CASE(a_run_is_recorded_with_all_that_made_it) {
  BOOST_TEST(ask("runs") == Json::array());
  BOOST_TEST(!exists(folder / "home"));
  const Ended ended = shell(tally("start --name 'it'\\''s; é' --fault kill:2@4"));
  const Json run = ask("runs").at(0);
  BOOST_TEST(ended.says("as run " + run.at("id").get<std::string>()));
  BOOST_TEST(
      (run["id"] == ended.report["id"] && run["name"] == "it's; é" && run["job"] == "tally"));
  BOOST_TEST((run["state"] == "succeeded" && run["supersteps"] == 10 && run["rows"] == 3));
  BOOST_TEST((run["parameters"]["steps"] == "10" && run["counters"]["heard"] == 54));
  const fs::path place = canonical(folder.path());
  BOOST_TEST((run["inputs"]["start"] == (place / "start").native() &&
              run["outputs"][""] == (place / "out.tsv").native()));
  BOOST_TEST(contains(run["fingerprints"][place / "start"], "2 bytes"));
  BOOST_TEST((run["build"].get<std::string>().size() == 40 && run["launches"][0]["attempts"] == 4));
  BOOST_TEST(ask("status " + run["id"].get<std::string>().substr(0, 4))["id"] == run["id"]);
  BOOST_TEST(contains(shell("\"$U\" runs").standard_output, "it's; é  tally  succeeded"));
  BOOST_TEST(contains(shell("\"$U\" status").standard_output, R"(--name 'it'\''s; é')"));
  BOOST_TEST(((status(folder / "home/registry.sqlite").permissions() & fs::perms::others_read) ==
              fs::perms::none));
}

BOOST_AUTO_TEST_CASE(a_failure_is_recorded_with_its_class_and_message) {
  for (const auto& [words, kind, message] :
       {std::array<const char*, 3>{"start --bug throw", "fatal", "superstep 7"},
        {"start --bug crash", "crashed", "SIGSEGV"},
        {"absent", "bad input", "cannot read absent"}}) {
    shell(tally(words));
    const Json run = ask("status");
    BOOST_TEST((run["state"] == "failed" && run["failure_class"] == kind), run);
    BOOST_TEST(contains(run["message"], message));
  }
  BOOST_TEST(ask("runs --limit 2").size() == 2U);
  for (const char* command : {"status", "logs", "stop", "resume", "report", "replay", "clean"}) {
    expect_error(shell(std::string("\"$U\" ") + command + " \"x' OR 1 --%\""), 2, {"no run has"});
  }
}

BOOST_AUTO_TEST_CASE(runs_at_the_same_time_all_get_their_entries) {
  const Ended ended = shell(R"(for i in 1 2 3 4 5 6 7 8 9 10 11 12; do
      "$U" run heat --size 4 --processes 0 --name n$i -o $i.tsv --quiet & done; wait)");
  BOOST_TEST(ended.messages == "");
  std::set<std::string> names;
  for (const Json& run : ask("runs")) {
    if (run["state"] == "succeeded") names.insert(run["name"].get<std::string>());
  }
  BOOST_TEST(names.size() == 12U);
}

BOOST_AUTO_TEST_CASE(a_registry_that_cannot_be_written_fails_no_job) {
  const auto expect_warning = [&](const std::string& cause) {
    const Ended ended = shell(tally("start --cache --run-dir run"));
    BOOST_TEST((ended.status == 0 && output() == right_output("start --run-dir run")));
    BOOST_TEST((ended.says("the run is not in the registry") && ended.says(cause)), ended.messages);
    fs::remove(folder / "out.tsv");
  };
  folder.write("home", "");
  expect_warning("cannot make the folder");
  fs::remove(folder / "home");
  fs::create_directory(folder / "home");
  const std::string garbage(5000, 'x');
  folder.write("home/registry.sqlite", garbage);
  expect_warning("not a database");
  BOOST_TEST((read_text(folder / "home/registry.sqlite") == garbage));
  fs::remove(folder / "home/registry.sqlite");
  engine::Database other(folder / "home/registry.sqlite");
  other.execute("PRAGMA user_version = 2");
  expect_warning("format version 2");
  other.execute("PRAGMA user_version = 0; BEGIN EXCLUSIVE");
  expect_warning("locked");
}

BOOST_AUTO_TEST_CASE(status_shows_a_live_run_and_stop_and_resume_complete_it) {
  folder.write("hold", "");
  const auto running = start_shell(tally("start --name held"));
  const Json status = await_held_tally("held");
  const Json& workers = status["live"]["workers"];
  BOOST_TEST((status["state"] == "running" && workers.size() == 3));
  BOOST_TEST((workers[0]["state"] == "waiting" && workers[1]["state"] == "running"));
  BOOST_TEST((workers[1]["attempt"] == 1 && workers[1]["superstep"] == 5));
  BOOST_TEST(workers[1]["process_bytes"] > 1'000'000);
  BOOST_TEST(contains(shell("\"$U\" status").standard_output,
                      "in superstep 5; the barrier is waiting for worker 1."));
  for (const char* command : {"resume", "clean"})
    BOOST_TEST(shell(std::string("\"${E}1\" ") + command + " held").status == 2);

  BOOST_TEST(ask("stop held --now")["state"] == "stopped");
  BOOST_TEST(running->wait().status == 75);
  fs::remove(folder / "hold");
  BOOST_TEST(shell("cd / && \"${E}1\" resume held").status == 0);
  BOOST_TEST(output() == right_output());
  BOOST_TEST(shell("\"${E}1\" resume held").says("already finished"));
}

BOOST_AUTO_TEST_CASE(a_stop_checkpoints_and_the_same_run_goes_on) {
  const std::string job = "mixer --workers 2 --steps 1000000 --pause 1 --name long";
  const auto running = start(job);
  running->await_event({{"event", "superstep"}, {"superstep", 3}});
  const auto has_entry = [&] { return !ask("runs").empty(); };
  await("its entry", has_entry, kSeldom);
  const Json stopped = ask("stop long");
  const Ended ended = running->wait();
  BOOST_TEST((ended.status == 75 && ended.report["checkpoint"] == stopped["supersteps"]));
  BOOST_TEST(stopped["supersteps"] > 2);
  BOOST_TEST(contains(shell("\"$U\" stop long").standard_output, "had already ended"));
  BOOST_TEST(shell("\"$U\" resume long").says("this program has no job 'mixer'"));

  const auto resumed =
      start_shell(R"(exec "$T" resume long --processes 0 --events "$RECORD.events")");
  const Json started = resumed->await_event({{"event", "run_started"}});
  BOOST_TEST((started["id"] == stopped["id"] && started["resumed_from"] == stopped["supersteps"]));
  BOOST_TEST(started["processes"] == 0);
}

BOOST_AUTO_TEST_CASE(a_killed_run_is_interrupted_and_its_directory_alone_resumes_it) {
  BOOST_TEST(
      shell(tally("start --checkpoint-every 2 --run-dir kept --fault kill-root:0@7")).status ==
      137);
  const Json killed = ask("status kept/");
  BOOST_TEST(killed.at("state") == "interrupted");
  fs::remove_all(folder / "home");
  const Ended ended = shell("\"${E}1\" resume kept --json");
  const Json report = Json::parse(ended.standard_output);
  BOOST_TEST((ended.status == 0 && report["resumed_from"] == 6 && report["id"] == killed.at("id")),
             ended.messages);
  BOOST_TEST(output() == right_output());
}

BOOST_AUTO_TEST_CASE(an_interrupted_launch_stays_on_record) {
  folder.write("hold", "");
  const auto running = start_shell(tally("start --name twice --checkpoint-every 2"));
  await_held_tally("twice");
  running->await_event({{"event", "checkpoint_committed"}});
  running->signal_root(SIGKILL);
  running->wait();
  BOOST_TEST(ask("runs")[0]["state"] == "interrupted");
  fs::remove(folder / "hold");
  shell(tally("start --name twice --checkpoint-every 2"));
  const Json runs = ask("runs");
  BOOST_TEST((runs.size() == 1 && runs[0]["launches"][0]["state"] == "interrupted" &&
              runs[0]["launches"][1]["state"] == "succeeded"),
             runs);
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_rebuilt_program_resumes_if_its_declared_state_fits) {
  const Ended failed = shell(tally("start --name bug --bug throw --checkpoint-every 3"));
  BOOST_TEST(failed.says("resume " + failed.report["id"].get<std::string>()));
  expect_error(shell("\"${E}3\" resume bug"), 2, {"the state 'ledger'", "8 bytes", "16 bytes"});
  expect_error(shell("\"${E}2\" resume bug --steps 11"), 2, {"--steps was '10'"});
  const Ended fixed = shell("\"${E}2\" resume bug");
  BOOST_TEST((fixed.status == 0 && fixed.says("resuming from the checkpoint of superstep")),
             fixed.messages);
  BOOST_TEST(output() == right_output());
  BOOST_TEST(is_empty(folder / "home/runs"));
  // Its output is of two builds, and so stands for neither.
  BOOST_TEST(shell(tally("start --bug throw --cache", 2)).report["cached"] == false);
}

BOOST_AUTO_TEST_CASE(resume_takes_neither_an_older_run_of_the_name_nor_a_path_from_elsewhere) {
  shell(tally("start --name nightly --bug throw --checkpoint-every 3"));
  expect_error(shell("mkdir other && cd other && \"${E}2\" resume nightly -o start"), 2,
               {"'start' as an absolute path"});
  shell(tally("absent --name nightly"));
  BOOST_TEST(ask("clean nightly --dry-run").at(0)["run_dir"] != "");
  shell(tally("start --name nightly"));
  BOOST_TEST(shell("\"${E}2\" resume nightly").says("already finished"));
}

BOOST_AUTO_TEST_CASE(logs_has_the_events_and_what_processes_printed) {
  shell(tally("start --name told --fault kill:2@5"));
  const std::string all = shell("\"$U\" logs told").standard_output;
  for (const char* text :
       {"worker 0, superstep 9: total", "worker 2, attempt 1: failed in superstep 5",
        "confined recovery", "succeeded", "worker 0 prints \\x1b[2J", "worker 2 prints"}) {
    BOOST_TEST(contains(all, text), text << " is not in:\n" << all);
  }
  BOOST_TEST(shell("\"$U\" logs").standard_output == all);
  const std::string one = shell("\"$U\" logs told --worker 2").standard_output;
  BOOST_TEST((contains(one, "worker 2, attempt 2: recovered") && contains(one, "worker 2 prints")));
  BOOST_TEST(!contains(one, "worker 0"));
  std::istringstream lines(shell("\"$U\" logs told --worker 0 --json").standard_output);
  std::map<std::string, int> counts;
  for (std::string line; std::getline(lines, line);) ++counts[Json::parse(line).at("event")];
  BOOST_TEST((counts["note"] == 10 && counts["output"] == 2 && counts["worker_failed"] == 0));
  BOOST_TEST(shell("\"$U\" logs told --worker 3").says("workers 0 to 2"));
}

BOOST_AUTO_TEST_CASE(clean_removes_what_failed_runs_left_and_nothing_else) {
  fs::create_directories(folder / "mine/logs");
  const std::vector own{folder.write("mine/logs/diary.log", "a"), folder.write("mine/notes", "b")};
  folder.write("folders", "");
  shell(tally("start --bug throw --checkpoint-every 2 --run-dir mine"));
  shell(tally("start --bug throw --checkpoint-every 2"));
  folder.write("hold", "");
  const auto stopped = start_shell(tally("start --name paused --checkpoint-every 2 -o paused.tsv"));
  await_held_tally("paused");
  stopped->await_event({{"event", "checkpoint_committed"}});
  BOOST_TEST(ask("clean --dry-run --all").size() == 2U);
  BOOST_TEST(files_in("mine").size() > own.size());
  ask("stop paused --now");

  const Json cleaned = ask("clean");
  BOOST_TEST((cleaned.size() == 2 && cleaned[0]["freed_bytes"] > 0));
  BOOST_TEST((files_in("mine") == own));
  BOOST_TEST(std::distance(fs::directory_iterator(folder / "home/runs"), {}) == 1);
  BOOST_TEST((ask("clean").empty() && ask("runs").size() == 3));
  BOOST_TEST(ask("clean --all --forget").size() == 3U);
  BOOST_TEST(
      (ask("runs").empty() && is_empty(folder / "home/runs") && is_empty(folder / "home/records")));
}

BOOST_AUTO_TEST_CASE(clean_spares_another_run_that_has_taken_the_directory) {
  shell(tally("start --name old --bug throw --checkpoint-every 2 --run-dir run"));
  shell(tally("start --name new --bug throw --checkpoint-every 2 --run-dir run --fresh"));
  const auto files = files_in("run");
  ask("clean old");
  BOOST_TEST((files_in("run") == files && !files.empty()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
