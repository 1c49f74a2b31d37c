// Usage, outputs, reports and exit statuses, as a script meets them.

#include <sys/stat.h>

#include <algorithm>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kTwoMixers = "mixer --workers 2";
// Its result is more than a pipe holds.
const std::string kLarge = kTwoMixers + " --cells 50000";

BOOST_FIXTURE_TEST_SUITE(command_line, Bench)

BOOST_AUTO_TEST_CASE(help_lists_jobs_parameters_inputs_and_faults) {
  const auto help = [&](const std::string& line) {
    const Ended ended = shell(line);
    BOOST_TEST(ended.status == 0, line);
    return ended.standard_output;
  };
  BOOST_TEST(contains(help("\"$T\" --help"), "Hashes all that it hears"));
  BOOST_TEST(contains(help("\"$T\" run --help"), "--checkpoint-every"));
  BOOST_TEST(contains(help("\"$T\" run mixer -h"), "Supersteps to run (default: 12)"));
  for (const char* word : {"INPUT", "--damping", "--undirected", "kill-root"}) {
    BOOST_TEST(contains(help("\"$U\" run pagerank --help"), word), word);
  }
  BOOST_TEST(help("\"$U\" --version").starts_with("understudy 2."));
}

BOOST_AUTO_TEST_CASE(bad_usage_exits_2_and_names_the_cause) {
  const std::map<std::string, std::string> causes{
      {"--workers 0", "--workers needs a whole number from 1"},
      {"--workers 99999999999999999999", "--workers"},
      {"--processes -1", "--processes"},
      {"--threads two", "--threads"},
      {"--steps 0", "--steps needs a whole number from 1"},
      {"--top 0", "--top"},
      {"--recovery maybe", "confined, global, off"},
      {"--checkpoint-every 0", "--checkpoint-every"},
      {"--checkpoint-every 1.5", "--checkpoint-every"},
      {"--heartbeat-timeout nan", "--heartbeat-timeout"},
      {"--restart-window 1e30s", "--restart-window"},
      {"--log-budget lots", "--log-budget"},
      {"--tolerate-workers 101%", "0% to 100%"},
      {"--device tpu", "--device"},
      {"--run-dir ''", "--run-dir needs a path"},
      {"--run-dir /dev/null/run", "cannot keep the run's files in /dev/null/run"},
      {"--fault melt:1@2", "melt"},
      {"--fault kill:2@1", "workers 0 to 1"},
      {"--fault kill:1@1 --processes 0", "--processes 0"},
      {"--fault hang:1@1", "--superstep-timeout"},
      {"--wrokers 2", "--wrokers"},
      {"surplus.txt", "surplus.txt"},
      {"--threads", "--threads"}};
  for (const auto& [options, cause] : causes) {
    BOOST_TEST_INFO_SCOPE(options);
    expect_error(run(std::string(kTwoMixers).append(" ") + options), 2, {cause});
  }
  expect_error(shell("\"$T\" run blender"), 2, {"no job 'blender'", "mixer, gambler, montecarlo"});
  expect_error(shell("\"$T\" walk"), 2, {"no command 'walk'"});
  expect_error(shell("\"$T\""), 2, {"Usage"});
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(the_failure_that_ends_a_run_is_told_once) {
  const Ended ended = run("mixer --workers 1 --fault fatal:0@1");
  expect_error(ended, 1, {"error: worker 0 failed in superstep 1"});
  BOOST_TEST(!ended.says("understudy: worker 0 failed"));
}

BOOST_AUTO_TEST_CASE(a_program_with_one_job_needs_no_name_for_it) {
  for (const char* name : {"", "mixer"}) {
    const Ended ended = shell(std::string("ONLY_MIXER=1 \"$T\" run ") + name + " --workers 2");
    BOOST_TEST(ended.standard_output == undisturbed(kTwoMixers));
  }
  expect_error(shell("ONLY_MIXER=1 \"$T\" run blender in.txt"), 2, {"no job 'blender'"});
}

BOOST_AUTO_TEST_CASE(a_demand_for_cuda_exits_69_with_the_cause) {
  const Ended ended = run(kTwoMixers + " --device cuda");
  expect_error(ended, 69, {"without CUDA"});
  BOOST_TEST(ended.report.at("exit_status") == 69);
  expect_right(run(kTwoMixers + " --device cpu"), kTwoMixers);
}

BOOST_AUTO_TEST_CASE(a_bad_line_exits_2_with_file_line_and_cause_and_leaves_nothing) {
  write_graph();
  std::ofstream(folder / "graph.txt", std::ios::app) << "17\n1 2\n";
  for (const char* workers : {"1", "5"}) {
    const Ended ended = run(std::string("pagerank graph.txt --workers ") + workers);
    expect_error(ended, 2, {"graph.txt:6001: "});
    BOOST_TEST(ended.report.at("status") == "failed");
    BOOST_TEST(left_at_home().empty());
  }
}

BOOST_AUTO_TEST_CASE(an_input_that_cannot_be_read_is_named) {
  ::mkfifo((folder / "pipe").c_str(), 0600);
  expect_error(run("pagerank"), 2, {"needs its input"});
  expect_error(run("pagerank absent.txt"), 2, {"absent.txt", "No such file"});
  expect_error(run("pagerank ."), 2, {"is a folder"});
  expect_error(run("pagerank /dev/zero"), 2, {"is a terminal or a device"});
  expect_error(run("pagerank --input roads=pipe"), 2, {"no input named 'roads'"});
}

BOOST_AUTO_TEST_CASE(an_input_may_have_any_name_or_be_redirected) {
  write_graph();
  const std::string job = "pagerank graph.txt --workers 2";
  copy(folder / "graph.txt", folder / "a \"b\\\n\xff.txt");
  expect_right(run("pagerank --workers 2 a*.txt"), job);
  expect_right(run("pagerank --workers 2 /dev/stdin <graph.txt"), job);
}

BOOST_AUTO_TEST_CASE(no_output_of_a_run_can_overwrite_its_input) {
  folder.write("g.e", "1 2\n");
  folder.write("g.v", "1\n2\n");
  create_symlink("g.e", folder / "link");
  for (const char* output : {"-o ./g.e", "-o link", "-o g.v", "--events g.e", "--report g.v",
                             "-o - >>g.e", "--report out.tsv"}) {
    BOOST_TEST_INFO_SCOPE(output);
    expect_error(run(std::string("pagerank g.e ") + output), 2, {"cannot go to"});
  }
  BOOST_TEST(read_text(folder / "g.e") + read_text(folder / "g.v") == "1 2\n1\n2\n");
}

BOOST_AUTO_TEST_CASE(an_output_that_cannot_be_written_is_found_before_the_work) {
  for (const char* output : {"-o absent/x", "-o .", "-o - >&-", "--events absent/x"}) {
    const Ended ended = run(kTwoMixers + " " + output);
    expect_error(ended, 2, {"cannot write"});
    BOOST_TEST(ended.all("worker_started").empty());
  }
}

BOOST_AUTO_TEST_CASE(the_result_goes_to_standard_output_and_all_else_to_standard_error) {
  const Ended plain = shell("\"$T\" run " + kTwoMixers);
  BOOST_TEST(plain.standard_output == undisturbed(kTwoMixers));
  BOOST_TEST(plain.says("12 supersteps, 16 rows to standard output"), plain.messages);
  const Ended quiet = shell("echo first; \"$T\" run " + kTwoMixers + " --quiet -o /dev/stdout");
  BOOST_TEST(quiet.standard_output == "first\n" + undisturbed(kTwoMixers));
  BOOST_TEST(quiet.messages == "");
}

BOOST_AUTO_TEST_CASE(pipes_take_the_result) {
  BOOST_TEST((shell("\"$T\" run " + kLarge + " | cat").standard_output == undisturbed(kLarge)));
  const Ended named = shell("mkfifo pipe; cat pipe & \"$T\" run " + kLarge + " -o pipe; wait");
  BOOST_TEST((named.standard_output == undisturbed(kLarge)));
  BOOST_TEST(is_fifo(folder / "pipe"));
}

BOOST_AUTO_TEST_CASE(a_reader_that_leaves_early_is_no_failure) {
  const Ended ended = shell("(\"$T\" run " + kLarge + "; echo status $? >&2) | head -c 10");
  BOOST_TEST(ended.says("status 0"), ended.messages);
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_run_that_waits_for_a_reader_can_be_stopped) {
  ::mkfifo((folder / "pipe").c_str(), 0600);
  const auto running = start(kTwoMixers + " -o pipe");
  running->await_event({{"event", "worker_finished"}});
  running->signal_root(SIGTERM);
  BOOST_TEST(running->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(the_outputs_name_chooses_its_format) {
  std::string csv = undisturbed(kTwoMixers);
  std::ranges::replace(csv, '\t', ',');
  for (const char* name : {"r.csv", "r.jsonl", "r.npy"}) run(kTwoMixers + " -o " + name);
  BOOST_TEST(read_text(folder / "r.csv") == "id,value\n" + csv);
  BOOST_TEST(read_text(folder / "r.jsonl").starts_with("{\"id\":0,\"value\":"));
  BOOST_TEST(contains(read_text(folder / "r.npy"), "'shape': (16,)"));
}

BOOST_AUTO_TEST_CASE(the_report_and_the_events_have_their_documented_fields) {
  const Ended ended = run(kTwoMixers + " --checkpoint-every 4");
  const Json& report = ended.report;
  BOOST_TEST(report.at("supersteps") == 12);
  BOOST_TEST(report.at("resumed_from").is_null());
  BOOST_TEST(report.at("cached") == false);
  BOOST_TEST(report.at("recoveries") == Json::array());
  BOOST_TEST(report.at("result") == Json({{"first_writer", 0}}));
  for (const char* phase : {"load", "compute", "write"}) {
    BOOST_TEST(report.at("seconds").at(phase) > 0);
    BOOST_TEST(report.at("seconds").at(phase) < report.at("seconds").at("total"));
  }
  for (const Json& event : ended.events) BOOST_TEST(event.at("time").is_number());
  BOOST_TEST(ended.all("superstep").size() == 12U);
  BOOST_TEST(ended.all("checkpoint_committed").at(0).at("superstep") == 4);
  const Json start = ended.all("worker_started").at(0);
  BOOST_TEST(start.at("attempt") == 1);
  BOOST_TEST(start.at("node").is_string());
  BOOST_TEST(start.at("pid") != ended.all("run_started").at(0).at("pid"));
}

BOOST_AUTO_TEST_CASE(events_that_cannot_be_written_cost_one_warning) {
  const Ended ended = shell("\"$T\" run " + kTwoMixers + " --quiet -o out.tsv --events /dev/full");
  BOOST_TEST(ended.status == 0);
  BOOST_TEST(ended.messages ==
             "understudy: warning: cannot write /dev/full: No space left on device\n");
  BOOST_TEST(output() == undisturbed(kTwoMixers));
}

BOOST_AUTO_TEST_CASE(run_directories_are_under_the_state_folder_by_default) {
  const std::string command = "\"$T\" run " + kTwoMixers + " --bug fatal";
  shell("unset UNDERSTUDY_HOME; XDG_STATE_HOME=\"$PWD/state\" " + command);
  shell("unset UNDERSTUDY_HOME XDG_STATE_HOME; HOME=\"$PWD/user\" " + command);
  BOOST_TEST(!files_in("state/understudy/runs").empty());
  BOOST_TEST(!files_in("user/.local/state/understudy/runs").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
