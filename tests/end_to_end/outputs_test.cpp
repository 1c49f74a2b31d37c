// Further outputs and snapshots, with real kills.

#include <sys/stat.h>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

// A worker's part is larger than a block, so one that is killed leaves some of it behind.
constexpr const char* kSnapshots =
    "mixer --workers 4 --cells 12000 --snapshots 5 --checkpoint-every 4 --output grid=out.npy ";

Files outputs_in(const Bench& bench) {
  Files files;
  for (const fs::path& file : fs::directory_iterator(bench.folder.path())) {
    const std::string name = file.filename();
    if (name.starts_with("out.") || name.starts_with('.')) files[name] = read_text(file);
  }
  return files;
}

const Files& undisturbed_outputs() {
  static const Files files = [] {
    Bench bench;
    bench.run(std::string(kSnapshots) + "--processes 0 --recovery off");
    return outputs_in(bench);
  }();
  BOOST_TEST_REQUIRE(files.size() == 8U);
  return files;
}

ino_t inode_of(const fs::path& file) {
  struct stat status {};
  BOOST_TEST_REQUIRE(::stat(file.c_str(), &status) == 0);
  return status.st_ino;
}

BOOST_FIXTURE_TEST_SUITE(outputs, Bench)

BOOST_AUTO_TEST_CASE(a_further_output_is_listed_checked_and_written_only_if_asked_for) {
  BOOST_TEST(contains(shell("\"$T\" run mixer --help").standard_output, "grid: One row for each"));
  expect_error(run("mixer --output gird=a"), 2, {"no output named 'gird'"});
  expect_error(run("mixer --output grid="), 2, {"NAME=FILE"});
  expect_error(run("mixer --output grid=a --output grid=b"), 2, {"given twice"});
  expect_error(run("mixer --output grid=./out.tsv"), 2, {"cannot both go to"});
  expect_error(run("mixer --output grid=nowhere/a"), 2, {"cannot write nowhere/a"});
  BOOST_TEST(run("gambler --steps 1 --workers 2").status == 0);
  BOOST_TEST(outputs_in(*this).size() == 1U);
  BOOST_TEST(run("gambler --steps 1 --workers 2 --output grid=grid.jsonl").status == 0);
  BOOST_TEST(read_text(folder / "grid.jsonl") == "[1000000]\n[1000000]\n");
}

BOOST_AUTO_TEST_CASE(a_snapshot_holds_what_a_run_that_ended_there_would_give) {
  BOOST_TEST((undisturbed_outputs().at("out.000005.tsv") ==
              undisturbed("mixer --workers 4 --cells 12000 --steps 5")));
}

BOOST_AUTO_TEST_CASE(each_snapshot_appears_whole_and_once_wherever_a_worker_is_killed) {
  for (const char* mode : {"confined", "global"}) {
    for (const char* when : {"4", "5", "5.barrier", "6", "finish"}) {
      BOOST_TEST_INFO_SCOPE(mode << " " << when);
      Bench bench;
      const Ended ended = bench.run(std::string(kSnapshots) + "--processes 2 --recovery " + mode +
                                    " --fault kill:1@" + when);
      BOOST_TEST(ended.status == 0, ended.messages);
      BOOST_TEST((outputs_in(bench) == undisturbed_outputs()));
      BOOST_TEST(ended.all("snapshot_published").size() == 6U);
      BOOST_TEST(bench.left_at_home().empty());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_snapshot_can_be_read_during_the_run_and_a_resume_leaves_it_untouched) {
  const std::string job = std::string(kSnapshots) + "--processes 4 --run-dir run --fault kill:1@5";
  const auto running = start_held(job, "7");
  running->await_event({{"event", "checkpoint_committed"}, {"superstep", 4}});
  running->await_event({{"event", "snapshot_published"}, {"superstep", 5}});
  BOOST_TEST((read_text(folder / "out.000005.npy") == undisturbed_outputs().at("out.000005.npy")));
  BOOST_TEST(files_in("run/parts").empty());
  running->signal_group(SIGKILL);
  running->wait();
  release("7");

  const ino_t before = inode_of(folder / "out.000005.npy");
  folder.write("out.000005.tsv", "not this run's");
  const Ended ended = run(job);
  BOOST_TEST(ended.report.at("resumed_from") == 4);
  BOOST_TEST(inode_of(folder / "out.000005.npy") == before);
  BOOST_TEST((outputs_in(*this) == undisturbed_outputs()));
}

BOOST_AUTO_TEST_CASE(a_file_holds_what_its_name_says_or_is_refused_before_the_work) {
  const std::string job = "mixer --workers 2 --steps 5 --snapshots 5 -o out.";
  BOOST_TEST_REQUIRE(run(job + "csv").status == 0);
  BOOST_TEST_REQUIRE(run(job + "csv.gz").status == 0);
  for (const std::string name : {"out.csv", "out.000005.csv"})
    BOOST_TEST((shell("gzip -dc " + name + ".gz").standard_output == read_text(folder / name)));
  BOOST_TEST_REQUIRE(run(job + "json").status == 0);
  BOOST_TEST(std::ssize(Json::parse(read_text(folder / "out.json"))) + 1 ==
             std::ranges::count(read_text(folder / "out.csv"), '\n'));
  expect_error(run(job + "xlsx"), 2, {"not written as .xlsx files"});
  expect_error(run("mixer --output grid=grid.xlsx"), 2, {"grid.xlsx"});
}

BOOST_AUTO_TEST_CASE(a_cached_result_is_not_reused_with_another_compression) {
  BOOST_TEST_REQUIRE(run("mixer --workers 2 --cache -o a.tsv").status == 0);
  BOOST_TEST_REQUIRE(run("mixer --workers 2 --cache -o b.tsv.gz").status == 0);
  BOOST_TEST(run("mixer --workers 2 --cache -o c.tsv.gz").report.at("cached") == true);
  BOOST_TEST((shell("gzip -dc c.tsv.gz").standard_output == read_text(folder / "a.tsv")));
}

BOOST_AUTO_TEST_CASE(a_stream_has_no_snapshots_and_the_user_is_told_once) {
  const Ended ended = run("mixer --snapshots 2 -o -");
  BOOST_TEST(ended.standard_output == undisturbed("mixer"));
  BOOST_TEST(ended.all("warning").size() == 1U);
  BOOST_TEST(ended.says("the snapshots of the result are dropped"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
