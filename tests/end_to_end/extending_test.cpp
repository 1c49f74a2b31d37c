// Parameters that change on resume, and runs that go on after their end.

#include <boost/test/unit_test.hpp>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

struct Extending : Bench {
  /// Resumes the run named "it", and returns the report.
  Json resume(const std::string& program, const std::string& options) {
    const Ended ended = shell("exec \"$" + program + "\" resume it --json " + options);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    return Json::parse(ended.standard_output);
  }
};

BOOST_FIXTURE_TEST_SUITE(extending, Extending)

BOOST_AUTO_TEST_CASE(an_extended_run_has_the_bits_of_one_that_was_longer_from_the_start) {
  write_graph();
  shell("\"$U\" generate table --rows 300 --columns 4 --clusters 2 --label -o table.csv");
  const std::vector<std::array<std::string, 3>> cases{
      {"pagerank graph.txt", "--iterations 4", "--iterations 9"},
      {"pagerank graph.txt", "--tolerance 1e-3", "--tolerance 1e-8"},
      {"cdlp graph.txt", "--iterations 1", "--iterations 3"},
      {"heat --size 20", "--iterations 5", "--iterations 11"},
      {"kmeans table.csv --label label --restarts 1", "--iterations 1", "--iterations 4"},
      {"logreg table.csv --label label", "--iterations 2", "--iterations 6"}};
  for (const auto& [job, shorter, longer] : cases) {
    BOOST_TEST_INFO_SCOPE(job << ' ' << longer);
    const std::string command = job + " --workers 3 ";
    BOOST_TEST_REQUIRE(run(command + longer).status == 0);
    const std::string right = output();
    const Ended first = run(command + shorter + " --keep-final --name it");
    BOOST_TEST_REQUIRE(first.status == 0, first.messages);
    BOOST_TEST(output() != right);
    BOOST_TEST(first.report["checkpoint"] == first.report["supersteps"].get<int>() - 1);
    BOOST_TEST(first.report["recoveries"].empty());
    BOOST_TEST(resume("U", longer)["resumed_from"] == first.report["checkpoint"]);
    BOOST_TEST(output() == right);
    ask("clean it");
    BOOST_TEST(left_at_home().empty());
  }
}

BOOST_AUTO_TEST_CASE(a_final_checkpoint_outlasts_the_same_command_and_a_refused_resume) {
  write_graph();
  for (const std::string place : {"", " --run-dir run"}) {
    const std::string command = "pagerank graph.txt --iterations 4 --workers 2" + place;
    run(command + " --keep-final --name it");
    BOOST_TEST(shell(R"("$U" resume it --damping 0.5)").status == 2);
    BOOST_TEST(shell(R"("$U" inspect @it)").status == 0);
    const Ended same = run(command);
    BOOST_TEST(!same.says("resuming from"));
    BOOST_TEST(same.status == (place.empty() ? 0 : 2), same.messages);
    BOOST_TEST(resume("U", "--iterations 6 --keep-final=false")["resumed_from"] == 4);
  }
}

BOOST_AUTO_TEST_CASE(a_last_superstep_that_is_known_is_not_computed_twice) {
  const Ended ended =
      run("heat --size 20 --iterations 7 --workers 2 --keep-final --checkpoint-every 2");
  BOOST_TEST(ended.all("worker_started").size() == 2U);
  BOOST_TEST(ended.report["checkpoint"] == 6);
  for (const auto& file : left_at_home()) {
    BOOST_TEST((file.extension() == ".manifest" || contains(file, "-r7.checkpoint")), file);
  }
}

BOOST_AUTO_TEST_CASE(the_final_checkpoint_outlasts_faults_and_the_advice_runs_further) {
  for (const char* fault :
       {"kill:1@11", "kill:1@finish", "kill:2@11.checkpoint", "throw:0@10.barrier"}) {
    BOOST_TEST_INFO_SCOPE(fault);
    const Ended first =
        run(kInPairs + " --keep-final --checkpoint-every 5 --name it --fault " + fault);
    BOOST_TEST((output() == undisturbed(kMixer) && first.report["checkpoint"] == 11),
               first.messages);
    const Ended further = shell(text_after(first, "new value to: ") + " --steps 20");
    BOOST_TEST(further.says("resuming from the checkpoint of superstep 11"), further.messages);
    BOOST_TEST(output() == undisturbed(kMixer + " --steps 20"));
    BOOST_TEST(resume("T", "--steps 25 --keep-final=false")["resumed_from"] == 19);
    BOOST_TEST((output() == undisturbed(kMixer + " --steps 25") && left_at_home().empty()));
  }
}

BOOST_AUTO_TEST_CASE(a_new_value_holds_from_the_checkpoint_on_and_in_later_resumes) {
  run("meter --workers 2 --name it --checkpoint-every 4 --fault fatal:0@5");
  const Ended changed = shell("\"$T\" resume it --rate 100 --fault fatal:0@9");
  BOOST_TEST(changed.says("from superstep 4 on, --rate was '1' and is now '100'"),
             changed.messages);
  BOOST_TEST(resume("T", "")["resumed_from"] == 8);
  BOOST_TEST(rows_of(output())[1] == 4 + 8 * 100);
}

BOOST_AUTO_TEST_CASE(what_cannot_change_is_refused_and_the_checkpoint_stays) {
  write_graph();
  const std::string command = "pagerank graph.txt --workers 3 --run-dir run --iterations ";
  run(command + "12 --name it --checkpoint-every 4 --fault fatal:0@9");
  expect_error(shell("\"$U\" resume it --damping 0.5"), 2,
               {"--damping was '0.85' and is now '0.5'"});
  expect_error(shell("\"$U\" resume it --iterations 7"), 2,
               {"would end it after superstep 7, but it has reached superstep 8"});
  const Ended refused = run(command + "8");
  expect_error(refused, 2, {"--iterations was '12' and is now '8'"});
  BOOST_TEST(shell(text_after(refused, "To resume it: ")).says("resuming from"));
  BOOST_TEST(output() == undisturbed("pagerank graph.txt --workers 3 --iterations 8"));
  BOOST_TEST(shell("\"$U\" resume it --iterations 20").says("only --keep-final keeps"));
  BOOST_TEST(run(kMixer + " --keep-final --recovery off").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
