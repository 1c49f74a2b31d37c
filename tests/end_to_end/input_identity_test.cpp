// A run knows its inputs by their content.

#include <boost/test/unit_test.hpp>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kRanker = "pagerank graph.txt --iterations 12 --workers 3";
const std::string kKilledLate = " --checkpoint-every 2 --fault kill-root:0@9";
const std::string kMeter = "meter text --workers 2 --processes 2";

// Shell commands that leave the content of $F as it is.
const std::vector<std::string> kHarmlessChanges{"chmod 600 $F", "touch -d yesterday $F",
                                                "ln -f $F link", "cp -p $F copy && mv copy $F",
                                                "cp $F copy && cp -p copy $F"};

struct InputBench : Bench {
  /// One of 6 MB is hashed in the background, and a small one before the workers start.
  void write_text(std::size_t lines) const {
    std::string text;
    for (std::size_t line = 0; line < lines; ++line) text += "12345\n";
    folder.write("text", text);
  }

  /// Twelve supersteps, each adding the length of so many lines.
  void expect_measured(const Ended& ended, std::size_t lines) const {
    BOOST_TEST(ended.status == 0, ended.messages);
    BOOST_TEST(rows_of(output())[1] == 12.0 * 5 * static_cast<double>(lines));
    remove(folder / "out.tsv");
  }
};

BOOST_FIXTURE_TEST_SUITE(input_identity, InputBench)

BOOST_AUTO_TEST_CASE(new_times_permissions_and_links_leave_a_run_resumable) {
  write_graph();
  for (const char* place : {"", " --run-dir run"}) {
    for (const std::string& change : kHarmlessChanges) {
      BOOST_TEST_INFO_SCOPE(change << place);
      run(kRanker + place + kKilledLate);
      BOOST_TEST_REQUIRE(shell("F=graph.txt; " + change).status == 0);
      const Ended resumed = run(kRanker + place);
      expect_right(resumed, kRanker);
      BOOST_TEST(resumed.report.at("resumed_from") >= 6);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_large_input_is_told_from_one_that_differs_in_its_last_byte) {
  write_text(2'000'000);
  run(kMeter + kKilledLate);
  shell("cp -p text old; printf 6 | dd of=text bs=1 seek=11999998 conv=notrunc; touch -r old text");
  BOOST_TEST(run(kMeter).report.at("resumed_from").is_null());
  shell("cp old text");
  const Ended resumed = run(kMeter);
  BOOST_TEST(resumed.report.at("resumed_from") >= 6);
  expect_measured(resumed, 2'000'000);
}

BOOST_AUTO_TEST_CASE(a_part_that_is_added_to_a_folder_is_a_change_and_a_touched_one_is_not) {
  shell("mkdir text; echo 12345 >text/part-0; echo 12345 >text/part-1");
  run(kMeter + " --run-dir run" + kKilledLate);
  shell("echo 12345 >text/part-2");
  expect_error(run(kMeter + " --run-dir run"), 2, {"text/part-2 has changed"});
  shell("rm text/part-2; touch -d yesterday text/part-1");
  const Ended resumed = run(kMeter + " --run-dir run");
  BOOST_TEST(resumed.report.at("resumed_from") >= 6);
  expect_measured(resumed, 2);
}

BOOST_AUTO_TEST_CASE(a_moved_project_resumes_by_the_same_command_and_by_resume) {
  for (const std::string place : {"", " --run-dir run"}) {
    for (const bool by_resume : {false, true}) {
      BOOST_TEST_INFO_SCOPE(place << by_resume);
      const std::string command =
          R"(exec "$U" run )" + kRanker + " -o out.tsv --name moved" + place;
      write_graph();
      shell("rm -rf new; mkdir old; mv graph.txt old; cd old; " + command +
            " --checkpoint-every 2 --fault fatal:0@9");
      shell("mv old new");
      const Ended resumed = shell("cd new; " + (by_resume ? R"(exec "$U" resume moved)" : command));
      BOOST_TEST((resumed.status == 0 && resumed.says("resuming from")), resumed.messages);
      BOOST_TEST(read_text(folder / "new/out.tsv") == undisturbed(kRanker));
      BOOST_TEST(left_at_home().empty());
    }
  }
}

BOOST_AUTO_TEST_CASE(the_same_words_in_another_folder_are_another_run) {
  const std::string command = R"(exec "$T" run mixer -o out.tsv --checkpoint-every 2)";
  shell("mkdir a b; cd a; " + command + " --fault fatal:0@9");
  BOOST_TEST(!shell("cd b; " + command).says("resuming from"));
  BOOST_TEST(!shell("cd b; " + command + " --fresh").says("resuming from"));
  BOOST_TEST(shell("cd a; " + command).says("resuming from"));
}

BOOST_AUTO_TEST_CASE(a_renamed_folder_is_known_without_an_input_and_with_absolute_paths) {
  for (const char* output : {"out.tsv", R"("$PWD/out.tsv")"}) {
    for (const bool by_resume : {false, true}) {
      BOOST_TEST_INFO_SCOPE(output << by_resume);
      const std::string command = R"(exec "$T" run )" + kMixer + " --name moved -o " + output;
      shell("rm -rf new; mkdir old; cd old; " + command +
            " --checkpoint-every 2 --fault fatal:0@9");
      shell("mv old new");
      const Ended resumed = shell("cd new; " + (by_resume ? R"(exec "$T" resume moved)" : command));
      BOOST_TEST(resumed.says("resuming from"), resumed.messages);
      BOOST_TEST(read_text(folder / "new/out.tsv") == undisturbed(kMixer));
    }
  }
}

BOOST_AUTO_TEST_CASE(another_folder_takes_the_place_of_one_that_is_gone_only_when_told) {
  const std::string command = R"(exec "$T" run )" + kMixer + " -o out.tsv";
  shell("mkdir old other; cd old; " + command +
        " --name it --checkpoint-every 2 --fault fatal:0@9");
  shell("rm -r old; echo precious >other/out.tsv");
  const auto kept = left_at_home();
  expect_error(shell(R"(cd other; exec "$T" resume it)"), 2, {"which is gone", "add --here"});
  BOOST_TEST(read_text(folder / "other/out.tsv") == "precious\n");
  BOOST_TEST(shell("cd other; " + command + " --fresh").status == 0);
  const Ended beside = shell("cd other; " + command);
  BOOST_TEST((!beside.says("resuming from") && left_at_home() == kept), beside.messages);
  const Ended resumed = shell("cd other; rm out.tsv; " + text_after(beside, "To resume it: "));
  BOOST_TEST(resumed.says("resuming from"), resumed.messages);
  BOOST_TEST(read_text(folder / "other/out.tsv") == undisturbed(kMixer));
}

BOOST_AUTO_TEST_CASE(a_project_that_is_moved_to_another_disk_is_known_by_its_input) {
  const std::string command = R"(exec "$U" run )" + kRanker + " -o out.tsv";
  write_graph();
  shell("mkdir old; mv graph.txt old; cd old; " + command + kKilledLate);
  shell("cp -r old new; rm -r old");
  BOOST_TEST(shell("cd new; " + command).says("resuming from"));
  BOOST_TEST(read_text(folder / "new/out.tsv") == undisturbed(kRanker));
}

BOOST_AUTO_TEST_CASE(a_worker_loads_a_touched_input_again_alone) {
  for (const std::size_t lines : {3, 1'000'000}) {
    write_text(lines);
    const auto running = start_held(kMeter + " --checkpoint-every 1h --fault kill:1@7", "5", 2);
    shell("chmod 600 text; touch -d yesterday text");
    release("5");
    const Ended ended = running->wait();
    expect_measured(ended, lines);
    BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
  }
}

BOOST_AUTO_TEST_CASE(a_restored_worker_minds_the_input_only_if_it_reads_it) {
  for (const std::string change : {"rm text", "echo 1 >text"}) {
    for (const bool reads : {false, true}) {
      write_text(3);
      const std::string command =
          kMeter + " --checkpoint-every 2" + (reads ? " --read-again 9" : "");
      const auto running = start_held(command + " --fault kill:1@7", "5", 2);
      shell(change);
      release("5");
      Ended ended = running->wait();
      if (reads) {
        expect_error(ended, 2,
                     {"text changed while the run was using it", "its old content",
                      "the same command resumes"});
        write_text(3);
        ended = run(command);
        BOOST_TEST(ended.report.at("resumed_from") >= 6);
      }
      expect_measured(ended, 3);
    }
  }
}

BOOST_AUTO_TEST_CASE(resume_needs_no_input_once_there_is_a_checkpoint) {
  write_graph();
  run(kRanker + " --name ranks --checkpoint-every 2 --fault fatal:0@9");
  remove(folder / "graph.txt");
  const Ended resumed = shell(R"(exec "$U" resume ranks)");
  BOOST_TEST(resumed.status == 0, resumed.messages);
  BOOST_TEST(output() == undisturbed(kRanker));
}

BOOST_AUTO_TEST_CASE(an_input_that_was_short_for_a_moment_is_read_again) {
  shell("echo 12345 >text; echo 12345 >>text; cp text whole");
  const auto running = start_held(kMeter, "mapped", 2);
  shell("echo 1 >text; cp whole text");
  release("mapped");
  const Ended ended = running->wait();
  expect_measured(ended, 2);
  BOOST_TEST(ended.says("must be read again"), ended.messages);
}

BOOST_AUTO_TEST_CASE(an_input_may_be_touched_as_soon_as_the_run_has_started) {
  write_text(10'000'000);
  const auto running = start(kMeter);
  running->await_event({{"event", "run_started"}});
  last_write_time(folder / "text", std::filesystem::file_time_type::clock::now());
  expect_measured(running->wait(), 10'000'000);
}

BOOST_AUTO_TEST_CASE(an_input_that_shrinks_under_its_mapping_is_named) {
  for (const char* layout : {" --processes 0", " --processes 2"}) {
    write_text(100'000);
    const auto running = start_held(kMeter + layout, "mapped", 2);
    shell("truncate -s 6 text");
    release("mapped");
    const Ended ended = running->wait();
    expect_error(ended, 2, {"text changed while the run was using it"});
    BOOST_TEST(ended.report.at("status") == "failed");
  }
}

BOOST_AUTO_TEST_CASE(an_optional_input_may_be_left_out) {
  BOOST_TEST(run("meter --workers 2").status == 0);
  BOOST_TEST(rows_of(output())[1] == 12);
  remove(folder / "out.tsv");
  expect_error(run("meter --careless"), 1, {"optional input 'text', which was not given"});
  BOOST_TEST(contains(shell(R"("$T" run meter --help)").standard_output, "(optional)"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
