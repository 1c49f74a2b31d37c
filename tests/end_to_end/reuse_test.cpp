// Outputs that are used again: --cache, @NAME, import and --skip-if-missing.

#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

struct ReuseBench : TallyBench {
  bool hits(const std::string& words, int edition = 1) {
    const Ended ended = shell(tally("--cache " + words, edition));
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    BOOST_TEST((ended.report["cached"] == ended.all("worker_started").empty()));
    BOOST_TEST((ended.report["cached"] == ended.says("reused the output")));
    return ended.report["cached"];
  }
};

BOOST_FIXTURE_TEST_SUITE(reuse, ReuseBench)

BOOST_AUTO_TEST_CASE(an_identical_run_is_reused_wherever_its_output_goes) {
  const Ended first = shell(tally("start --nodes 5"));
  const std::string right = output();
  const Ended second = shell(tally("start --nodes 5 --cache --processes 1 --threads 2"));
  BOOST_TEST(
      (second.report["cached"] == true && second.report["cached_from"] == first.report["id"]));
  for (const char* key : {"status", "result", "counters", "rows", "supersteps"})
    BOOST_TEST(second.report[key] == first.report[key]);
  BOOST_TEST(hits("start --nodes 5 -o copy.tsv"));
  BOOST_TEST((read_text(folder / "copy.tsv") == right && output() == right));
  BOOST_TEST(shell(tally("start --nodes 5 --cache -o -")).standard_output == right);
  BOOST_TEST(shell(tally("start --nodes 5")).report["cached"] == false);
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(any_change_is_a_miss) {
  for (const char* words : {"start", "start --steps 9", "start --workers 2", "start -o out.csv",
                            "start --encoding CP1251"}) {
    BOOST_TEST(!hits(words), words);
    BOOST_TEST(hits(words), words);
  }
  BOOST_TEST(!hits("start", 2));
  BOOST_TEST(!hits("start"));
  const std::string right = output();
  const auto stamp = last_write_time(folder / "out.tsv");
  last_write_time(folder.write("out.tsv", std::string(right.size(), '0')), stamp);
  BOOST_TEST((!hits("start") && output() == right));
  fs::remove(folder / "out.tsv");
  BOOST_TEST((!hits("start") && output() == right));
  folder.write("start", "5\n");
  BOOST_TEST((!hits("start") && output() != right));
}

BOOST_AUTO_TEST_CASE(a_pipe_is_known_by_its_bytes_and_snapshots_are_never_skipped) {
  for (const auto& [text, cached] : {std::pair("4", false), {"4", true}, {"5", false}}) {
    BOOST_TEST(shell(std::string("echo ") + text + " | " + tally("- --cache")).report["cached"] ==
               cached);
  }
  for (int time = 0; time < 2; ++time)
    BOOST_TEST(run("mixer --snapshots 5 --cache").report["cached"] == false);
}

BOOST_AUTO_TEST_CASE(a_name_stands_for_the_output_of_its_latest_success) {
  expect_error(shell(tally("@first")), 2, {"no run named 'first' has succeeded"});
  shell(tally("start --name first -o a.tsv"));
  shell(tally("start --name first -o b.tsv --steps 9"));
  shell(tally("absent --name first -o c.tsv --skip-if-missing"));
  BOOST_TEST(shell("mkdir elsewhere && cd elsewhere && " + tally("@first -o ../out.tsv")).status ==
             0);
  BOOST_TEST((output() == right_output("b.tsv") && output() != right_output("a.tsv")));
  fs::remove(folder / "out.tsv");
  expect_error(shell(tally("@first --report b.tsv")), 2, {"another use"});
  expect_error(shell(tally("@first:model")), 2, {"--output model=FILE"});
  BOOST_TEST(shell("\"$U\" inspect @first").status == 0);
  folder.write("b.tsv", "7\n");
  expect_error(shell(tally("@first")), 2, {"b.tsv, which has changed"});

  run("mixer --name mixed --output grid=grid.tsv -o mixed.tsv");
  BOOST_TEST(contains(shell("\"$U\" inspect @mixed:grid").standard_output, "grid.tsv"));
}

BOOST_AUTO_TEST_CASE(a_name_whose_newest_run_did_not_succeed_is_refused) {
  for (const char* failure : {"start --bug throw", "absent", "start --fault kill-root:0@5"}) {
    BOOST_TEST_REQUIRE(shell(tally("start --name first -o a.tsv")).status == 0);
    BOOST_TEST(shell(tally(failure + std::string(" --name first -o a.tsv"))).status != 0);
    const Ended refused = shell(tally("@first"));
    expect_error(refused, 2, {"@first is out of date"});
    BOOST_TEST(shell(tally("@first --skip-if-missing")).report["status"] == "skipped");
    BOOST_TEST(shell(tally("'" + text_after(refused, "by its path: ") + "' -o b.tsv")).status == 0);
  }
  BOOST_TEST(shell(tally("@first --name first -o c.tsv")).status == 0);
  BOOST_TEST(shell(tally("@first")).status == 0);
}

BOOST_AUTO_TEST_CASE(names_and_the_cache_go_by_content) {
  ask("import start --name data");
  BOOST_TEST(!hits("@data --name made -o made.tsv"));
  shell("touch -d yesterday start");
  BOOST_TEST(hits("@data --name made -o made.tsv"));
  shell("touch -d yesterday made.tsv");
  BOOST_TEST(shell(tally("@made -o other.tsv")).status == 0);
  shell("cp -p start old; echo 5 >start; touch -r old start");
  expect_error(shell(tally("@data")), 2, {"has changed"});
  BOOST_TEST(!hits("start -o made.tsv"));
}

BOOST_AUTO_TEST_CASE(a_resumed_run_keeps_the_file_that_a_name_stood_for) {
  ask("import start --name data");
  shell(tally("@data --name user --bug throw --checkpoint-every 2"));
  folder.write("newer", "9\n");
  ask("import newer --name data");
  BOOST_TEST(shell("\"${E}2\" resume user").status == 0);
  BOOST_TEST(output() == right_output());
}

BOOST_AUTO_TEST_CASE(an_import_names_a_file_or_a_folder_as_it_is) {
  fs::create_directory(folder / "parts");
  folder.write("parts/part-0", "4\n");
  const std::string right = right_output();
  for (const std::string path : {"start", "parts", "parts/"}) {
    ask("import " + path + " --name data");
    fs::permissions(folder / path, fs::perms::owner_all);
    BOOST_TEST((shell(tally("@data")).status == 0 && output() == right));
    fs::remove(folder / "out.tsv");
  }
  folder.write("parts/part-1", "5\n");
  expect_error(shell(tally("@data")), 2, {"has changed", "import it again"});
  expect_error(shell("\"$U\" import absent --name x"), 2, {"cannot read absent"});
  expect_error(shell("\"$U\" import start --name a:b"), 2, {"--name needs"});
  folder.write("@plain", "4\n");
  BOOST_TEST(shell(tally("@plain")).status == 0);
}

BOOST_AUTO_TEST_CASE(a_run_whose_input_is_not_ready_can_be_skipped) {
  folder.write("gone", "4\n");
  ask("import gone --name gone");
  fs::remove(folder / "gone");
  folder.write("out.tsv", "older");
  for (const std::string input : {"absent", "@never", "@gone"}) {
    const Ended ended = shell(tally(input + " --skip-if-missing"));
    BOOST_TEST((ended.status == 0 && ended.says("skipped: " + input) && output() == "older"),
               ended.messages);
    BOOST_TEST((ended.report["status"] == "skipped" && ask("status")["state"] == "skipped"));
  }
  folder.write("gone", "55\n");
  BOOST_TEST(shell(tally("@gone --skip-if-missing")).status == 2);
  BOOST_TEST(shell(tally("start --skip-if-missing")).report["status"] == "succeeded");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
