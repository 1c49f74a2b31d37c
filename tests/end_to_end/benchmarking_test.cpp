// `bench`: what it counts, what it refuses to count, and what it leaves behind.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "benchmarks/process_tree_memory.hpp"
#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kQuick = " --warmup 0 --repeats 1 --no-memory --processes 0 --quiet";

struct Benchmarking : Bench {
  Benchmarking() { create_directory(folder / "tmp"); }

  std::unique_ptr<Running> start_bench(const std::string& words, const char* program = "$T") {
    return start_shell(std::string("TMPDIR=$PWD/tmp exec \"") + program + "\" bench " + words);
  }

  Ended bench(const std::string& words, const char* program = "$T") {
    Ended ended = start_bench(words, program)->wait();
    expect_no_trace();
    return ended;
  }

  Json figures(const std::string& words, const char* program = "$T") {
    const Ended ended = bench(words + " --json -", program);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    return Json::parse(ended.standard_output);
  }

  void expect_no_times(const std::string& words, int status, const std::string& cause) {
    const Ended ended = bench(words + " --json new.json");
    BOOST_TEST(ended.status == status, words << ": " << ended.messages);
    BOOST_TEST(ended.says(cause), words << ": " << ended.messages);
    BOOST_TEST(ended.standard_output.empty());
    BOOST_TEST(!exists(folder / "new.json"));
  }

  void expect_no_trace() const {
    BOOST_TEST(!exists(folder / "home"));
    BOOST_TEST(is_empty(folder / "tmp"));
  }
};

BOOST_FIXTURE_TEST_SUITE(benchmarking, Benchmarking)

BOOST_AUTO_TEST_CASE(a_sweep_times_each_combination_that_can_run) {
  const Json all = figures(
      "mixer --workers 2 --processes 2 --recovery confined,off --fault none,kill:1@3+throw:0@7 "
      "--warmup 0 --repeats 2");
  BOOST_TEST_REQUIRE(all["settings"].size() == 3);
  BOOST_TEST(all["settings"][1]["asked"]["fault"] == "kill:1@3+throw:0@7");
  BOOST_TEST(contains(all["notes"].dump(), "without recovery outlives no drill"));
  for (const Json& setting : all["settings"]) {
    BOOST_TEST(setting["ran"]["processes"] == 2);
    BOOST_TEST(setting["peak_bytes"] > 0);
    for (const char* figure : {"load", "compute", "write", "whole", "cpu"}) {
      const Json& seconds = setting["seconds"][figure];
      BOOST_TEST(seconds["samples"] == Json({seconds["least"], seconds["most"]}));
    }
  }
}

BOOST_AUTO_TEST_CASE(settings_take_turns) {
  begin_trace();
  figures("mixer --steps 1 --workers 1,2" + kQuick + " --repeats 3");
  std::istringstream trace(read_text(folder / "trace"));
  std::string workers_of_runs;
  for (int worker = 0, superstep = 0, pid = 0, last = 0; trace >> worker >> superstep >> pid;) {
    if (std::exchange(last, pid) != pid) workers_of_runs += '0';
    ++workers_of_runs.back();
  }
  // In the first turn, each run is followed by its reference.
  BOOST_TEST(workers_of_runs == "11222112");
}

BOOST_AUTO_TEST_CASE(a_wrong_result_or_a_failed_run_is_never_counted) {
  expect_no_times("gambler" + kQuick, 1, "result.tsv differs in line 1");
  expect_no_times("mixer --bug fatal" + kQuick, 1, "the model diverged");
  expect_no_times("mixer --bug input" + kQuick, 2, "data.txt:12");
  expect_no_times("mixer --device cuda" + kQuick, 69, "cuda");
}

BOOST_AUTO_TEST_CASE(a_fault_that_never_struck_is_an_error) {
  expect_no_times("mixer --fault throw:1@99" + kQuick, 2, "throw:1@99 never struck");
  const std::string together = "mixer" + kQuick + " --processes 1";
  // Worker 1 does fail, but of the injected fault that is meant for the other worker in its
  // process.
  expect_no_times(together + " --checkpoint-every 4 --fault kill:0@7 --fault kill:1@3.replay", 2,
                  "kill:1@3.replay never struck");
  // These two strike without any worker failing.
  figures(together + " --processes 2 --checkpoint-every 3 --fault cut:1@3+full:0@5");
  expect_no_times(together + " --fault cut:1@12", 2, "cut:1@12 never struck");
}

BOOST_AUTO_TEST_CASE(an_expected_result_holds_within_its_tolerance_but_ids_exactly) {
  folder.write("ring.txt", "1000000 2000000\n2000000 1000000\n");
  const auto against = [&](const std::string& expected, const std::string& options = "") {
    folder.write("expected.txt", expected);
    return bench("pagerank ring.txt --expect expected.txt" + kQuick + options, "$U");
  };
  BOOST_TEST(against("1000000 5.0000001e-01\r\n2000000 0.5\r\n\r\n").status == 0);
  BOOST_TEST(against("1000000 0.5\n2000000 0.501\n").says("expected.txt:2 has '2000000 0.501'"));
  BOOST_TEST(against("1000000 0.5\n2000000 0.501\n", " --expect-tolerance 0.01").status == 0);
  BOOST_TEST(against("1000000 0.5\n2000001 0.5\n", " --expect-tolerance 0.01").status == 1);
  BOOST_TEST(against("1000000 0.5\n2000000 inf\n").status == 1);
  BOOST_TEST(against("1000000 0.5\n").says("no more rows"));
}

BOOST_AUTO_TEST_CASE(a_baseline_tells_a_change_from_noise) {
  const std::string words = "mixer" + kQuick + " --repeats 3";
  Json baseline = figures(words);
  const auto against = [&](const Json& samples) {
    for (Json& figure : baseline["settings"][0]["seconds"]) figure["samples"] = samples;
    folder.write("old.json", baseline.dump());
    return bench(words + " --baseline old.json --max-regression 5%");
  };
  const Ended slower = against({1e-6, 1e-6, 1e-6});
  BOOST_TEST((slower.status == 1 && contains(slower.standard_output, "% slower")));
  BOOST_TEST(slower.says("regression with processes=0: whole takes"), slower.messages);
  const Ended faster = against({1e6, 1e6, 1e6});
  BOOST_TEST((faster.status == 0 && contains(faster.standard_output, "% faster")));
  const Ended noisy = against({1e-6, 1e-6, 1e6});
  BOOST_TEST((noisy.status == 0 && contains(noisy.standard_output, "% noise")));
}

BOOST_AUTO_TEST_CASE(a_baseline_that_does_not_fit_is_refused_before_any_run) {
  const Json sound = figures("mixer" + kQuick);
  const auto with = [&](const char* pointer, const Json& value) {
    Json changed = sound;
    changed[Json::json_pointer(pointer)] = value;
    return changed.dump();
  };
  const std::map<std::string, std::string> causes{
      {with("/version", 2), "has the newer format version 2"},
      {with("/job", "gambler"), "is of the job 'gambler'"},
      {with("/settings/0/asked/workers", "7"), "has none of these settings"},
      {with("/settings/0/seconds/cpu/samples/0", -1),
       "is damaged: settings[0].seconds.cpu.samples[0]"},
      {sound.dump().substr(0, 200), "is damaged"},
      {std::string(200'000, '[') + std::string(200'000, ']'), "was not written by"},
      {R"({"status": "succeeded"})", "was not written by"}};
  begin_trace();
  for (const auto& [text, cause] : causes) {
    folder.write("old.json", text);
    expect_no_times("mixer --baseline old.json" + kQuick, 2, "the baseline old.json " + cause);
  }
  BOOST_TEST(read_text(folder / "trace").empty());
}

BOOST_AUTO_TEST_CASE(bad_usage_is_refused_before_any_run) {
  const std::map<std::string, std::string> causes{
      {"--workers 1,,2", "--workers needs a whole number"},
      {"--workers $(seq -s, 40) --threads $(seq -s, 40)", "more than 1000 settings"},
      {"--recovery off --fault kill:0@1", "outlives no drill"},
      {"--fault kill-root:0@1", "outlives that drill"},
      {"--steps 0", "--steps needs"},
      {"--with-output nothing", "no output named 'nothing'"},
      {"--max-regression 5%", "needs --baseline"},
      {"--expect absent.tsv", "absent.tsv"},
      {"--plot absent/plot.svg", "cannot write absent/plot.svg"},
      {"--plot plot.png", ".html or .svg"},
      {"--expect new.json", "named for two purposes"},
      {"--run-dir /dev/null/runs", "cannot keep the runs' files"}};
  begin_trace();
  for (const auto& [words, cause] : causes) expect_no_times("mixer " + words, 2, cause);
  BOOST_TEST(read_text(folder / "trace").empty());
}

BOOST_AUTO_TEST_CASE(a_pipe_is_read_once_for_all_runs) {
  const Ended ended = shell(R"("$U" generate grid --side 5 | "$U" bench wcc - --json -)" + kQuick);
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  const Json throughput = Json::parse(ended.standard_output)["settings"][0]["throughput"];
  BOOST_TEST((throughput["unit"] == "edges" && throughput["amount"] == 40));
  BOOST_TEST(shell(R"(printf '1 2\n3\n' | "$U" bench wcc -)" + kQuick).says("standard input:2: "));
  expect_no_trace();
}

BOOST_AUTO_TEST_CASE(ctrl_c_leaves_no_process_and_no_file) {
  hold("5");
  const auto running = start_bench("mixer --workers 2 --checkpoint-every 1 --json new.json");
  await_held("5", 2);
  running->signal_group(SIGINT);
  BOOST_TEST(running->wait().status == 75);
  BOOST_TEST(::waitpid(-1, nullptr, WNOHANG) == -1, "an orphan has come to this process");
  BOOST_TEST(!exists(folder / "new.json"));
  expect_no_trace();
}

BOOST_AUTO_TEST_CASE(plots_keep_a_users_text_as_text) {
  for (const char* file : {"plot.html", "plot.svg"}) {
    figures("mixer --bug-at '<script>\xff' --with-output grid --plot " + (file + kQuick));
    const std::string plot = read_text(folder / file);
    BOOST_TEST(contains(plot, "&#60;script&#62;\xef\xbf\xbd"));
    BOOST_TEST((contains(plot, "<svg") && !contains(plot, "<script")));
  }
}

BOOST_AUTO_TEST_CASE(memory_counts_every_process_and_what_they_share_once) {
  constexpr std::uint64_t kBytes = 32 << 20;
  benchmarks::ProcessTreeMemory scale(::getpid());
  const std::uint64_t before = scale.bytes();
  const int shared = ::memfd_create("shared", 0);
  BOOST_TEST_REQUIRE(::posix_fallocate(shared, 0, kBytes) == 0);
  // The shell holds the file open too, and its `dd` has as much again while it waits at the pipe.
  const auto running =
      start_shell("dd if=/dev/zero bs=32M count=1 | { head -c 1 >full; exec sleep 600; }");
  await("dd", [&] { return !read_text(folder / "full").empty(); });
  const std::uint64_t added = scale.bytes() - before;
  ::close(shared);
  BOOST_TEST((added >= 2 * kBytes && added < 3 * kBytes), added);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
