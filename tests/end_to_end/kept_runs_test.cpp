// A run that the same command cannot resume stays on disk, and the advice about it is right.

#include <boost/test/unit_test.hpp>

#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

const std::string kFailing = "start --bug throw --checkpoint-every 2";

struct KeptRuns : TallyBench {
  /// Follows the advice that begins with `lead`, and checks that the run goes on to its right end.
  Ended follow(const Ended& advising, const std::string& lead, const std::string& right) {
    remove(folder / "out.tsv");
    Ended resumed = shell("cd / && exec " + text_after(advising, lead));
    BOOST_TEST((resumed.status == 0 && resumed.says("resuming from the checkpoint")),
               resumed.messages);
    BOOST_TEST(output() == right);
    return resumed;
  }
};

BOOST_FIXTURE_TEST_SUITE(kept_runs, KeptRuns)

BOOST_AUTO_TEST_CASE(a_rebuilt_program_starts_a_new_run_and_tells_how_to_resume_the_old) {
  for (const std::string options : {"", " --no-registry"}) {
    BOOST_TEST(shell(tally(kFailing + options)).says("the same command resumes"));
    const auto kept = left_at_home();
    const Ended rebuilt = shell(tally(kFailing + options, 2));
    BOOST_TEST((rebuilt.status == 0 && rebuilt.report["resumed_from"].is_null()), rebuilt.messages);
    BOOST_TEST(rebuilt.says("the program's build has changed"));
    BOOST_TEST((left_at_home() == kept));
    follow(rebuilt, "To resume it: ", right_output());
    BOOST_TEST(left_at_home().empty());
  }
}

BOOST_AUTO_TEST_CASE(a_state_and_a_counter_that_a_rebuilt_job_adds_start_at_their_initial_values) {
  const Ended failed = shell(tally(kFailing));
  std::string advice = text_after(failed, "to resume after rebuilding the program: ");
  advice.replace(advice.find("edition1"), 8, "edition2");
  const Ended resumed = shell("exec " + advice + " --json");
  BOOST_TEST_REQUIRE(resumed.status == 0, resumed.messages);
  const Json report = Json::parse(resumed.standard_output);
  const int supersteps = 10 - report["resumed_from"].get<int>();
  BOOST_TEST(report["counters"]["strides"] == 3 * 3 * supersteps);
  BOOST_TEST(output() == right_output());
}

BOOST_AUTO_TEST_CASE(a_build_whose_state_does_not_fit_points_to_the_old_build) {
  shell(tally("start --checkpoint-every 2 --fault fatal:0@7"));
  Ended rebuilt = shell(tally("start", 3));
  BOOST_TEST((rebuilt.status == 0 && rebuilt.says("the state 'ledger'")), rebuilt.messages);
  rebuilt.messages.replace(rebuilt.messages.find("edition3"), 8, "edition1");
  follow(rebuilt, "To resume it, use the build that started it: ", right_output());
}

BOOST_AUTO_TEST_CASE(a_changed_input_starts_a_new_run_and_the_old_one_resumes_with_the_old_input) {
  const std::string right = right_output();
  shell(tally("start --checkpoint-every 2 --fault fatal:0@7"));
  folder.write("start", "5\n");
  const Ended changed = shell(tally("start"));
  BOOST_TEST((changed.report["resumed_from"].is_null() && changed.says("start has changed")),
             changed.messages);
  BOOST_TEST(output() == right_output());
  const std::string lead = "To resume it, restore its input: ";
  BOOST_TEST(shell(text_after(changed, lead)).status == 2);
  folder.write("start", "4\n");
  follow(changed, lead, right);
}

BOOST_AUTO_TEST_CASE(the_same_command_finds_its_run_among_several_and_fresh_discards_them_all) {
  const auto fail_on_each = [&] {
    for (const std::string first : {"4", "5", "6"}) {
      shell("echo " + first + " | " + tally("- --checkpoint-every 2 --fault fatal:0@7"));
    }
  };
  fail_on_each();
  const Ended resumed = shell("echo 5 | " + tally("-"));
  BOOST_TEST(resumed.report["resumed_from"] == 6, resumed.messages);
  folder.write("start", "5\n");
  BOOST_TEST(output() == right_output());
  const Json runs = ask("runs");
  BOOST_TEST(std::ranges::count_if(runs, [](const Json& run) { return run["kept_bytes"] > 0; }) ==
             2);
  BOOST_TEST(shell("echo 7 | " + tally("- --fresh")).status == 0);
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_named_directory_is_refused_with_the_command_that_resumes_it) {
  shell(tally(kFailing + " --run-dir \"$PWD/my run\""));
  const Ended refused = shell(tally(kFailing + " --run-dir \"$PWD/my run\"", 2));
  expect_error(refused, 2, {"holds the checkpoints of another run"});
  follow(refused, "To resume it: ", right_output());
}

BOOST_AUTO_TEST_CASE(a_command_with_fresh_is_not_said_to_resume) {
  const Ended failed =
      shell(tally("start --fresh --name once --checkpoint-every 2 --fault fatal:0@7"));
  BOOST_TEST(failed.says("the same command without --fresh resumes"), failed.messages);
  const Ended again = shell("\"${E}1\" resume once --fault fatal:0@9");
  BOOST_TEST((again.says("resuming from") && again.says("--fresh would start again")),
             again.messages);
  BOOST_TEST(again.says("to resume from superstep 8"));
  const Ended fresh = shell("\"${E}1\" resume once --fresh");
  BOOST_TEST((fresh.status == 0 && !fresh.says("resuming from")), fresh.messages);
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(a_resume_that_starts_again_names_the_new_run) {
  const Ended failed = shell(tally("start --checkpoint-every 2 --fault fatal:0@7"));
  const Ended again =
      shell(text_after(failed, "rebuilding the program: ") + " --fresh --fault fatal:0@5");
  BOOST_TEST(!again.says("the same command"), again.messages);
  const std::string rest = text_after(again, "to resume from superstep 4");
  follow(again, rest.substr(0, rest.find(": ") + 2), right_output());
}

BOOST_AUTO_TEST_CASE(runs_shows_what_is_kept_however_old_it_is) {
  const Ended failed = shell(tally(kFailing));
  std::uintmax_t bytes = 0;
  for (const auto& file : left_at_home()) bytes += file_size(file);
  shell("for i in $(seq 21); do \"$U\" import start --name data; done");
  const Json runs = ask("runs");
  BOOST_TEST((runs.size() == 21U && runs.back()["id"] == failed.report["id"]));
  BOOST_TEST((runs.back()["kept_bytes"] == bytes &&
              runs.back()["checkpoint"] == failed.report["checkpoint"]));
  BOOST_TEST(contains(shell("\"$U\" runs").standard_output,
                      "B, superstep " + failed.report["checkpoint"].dump()));
  ask("clean");
  BOOST_TEST(ask("runs").size() == 20U);
}

BOOST_AUTO_TEST_CASE(a_checkpoint_that_cannot_be_read_is_kept_until_the_user_removes_it) {
  shell(tally("start --run-dir run --checkpoint-every 2 --fault fatal:0@7"));
  // Reading a folder fails as a broken disk does, and it is no missing or short file.
  const std::string file =
      "run/checkpoints/$(ls run/checkpoints | grep 'w1-.*checkpoint' | sort -V | tail -1)";
  shell("f=" + file + "; mv $f good; mkdir -p $f/x");
  const Ended failed = shell(tally("start --run-dir run --max-restarts 1"));
  expect_error(failed, 1, {"remove it to resume from an older checkpoint"});
  BOOST_TEST(failed.report["checkpoint"] == 6);
  shell("rm -r " + file);
  const Ended resumed = shell(tally("start --run-dir run"));
  BOOST_TEST(resumed.report["resumed_from"] == 4, resumed.messages);
  BOOST_TEST(output() == right_output());
}

BOOST_AUTO_TEST_CASE(progress_forgives_restarts_unless_they_are_limited) {
  std::string command = kInPairs + " --steps 15";
  for (int superstep = 1; superstep <= 13; ++superstep)
    command += " --fault throw:1@" + std::to_string(superstep);
  const Ended forgiven = run(command);
  expect_right(forgiven, kMixer + " --steps 15");
  BOOST_TEST(forgiven.report["recoveries"].size() == 13U);
  expect_error(run(command + " --max-restarts 10"), 1, {"The budget of 10 restarts in 60 s"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
