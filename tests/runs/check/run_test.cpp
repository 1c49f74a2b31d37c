#include "understudy/run.hpp"

#include <fcntl.h>
#include <boost/test/unit_test.hpp>

#include <csignal>
#include <filesystem>
#include <future>
#include <sstream>

#include "jobs/pagerank.hpp"
#include "tests/runs/check/jobs.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using Status = RunResult::Status;

constexpr const char* kRingOfThree = "0\t12\n1\t4\n2\t8\n";

struct Broken : Ring {
  void superstep(Step& /*step*/) override { throw FatalError("no luck"); }
};

struct Unbuildable : Ring {
  State<int> again{this, "total"};
};

struct SignalWatcher : Ring {
  void finish(Output& output) override {
    int changed = 0;
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ, SIGCHLD}) {
      struct sigaction action {};
      ::sigaction(signal, nullptr, &action);
      changed += action.sa_handler != SIG_DFL ? 1 : 0;
    }
    output.result("changed", changed);
  }
};

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(run_from_code)

BOOST_AUTO_TEST_CASE(a_run_returns_its_output_and_stats) {
  const RunResult result = run<Ring>({"--workers", "3"});
  BOOST_TEST(result.ok(), result.error);
  BOOST_TEST(result.output == kRingOfThree);
  BOOST_TEST(result.results.at("first") == 12);
  BOOST_TEST(result.counters.at("sent") == 12);
  BOOST_TEST(result.supersteps == 5);
  BOOST_TEST(result.recoveries.empty());
  BOOST_TEST(has(result.report, "\"status\": \"succeeded\""));
}

BOOST_AUTO_TEST_CASE(a_named_file_gets_the_output) {
  const TemporaryFolder folder;
  BOOST_TEST(run<Ring>({"--workers", "3", "-o", folder / "out"}).output.empty());
  BOOST_TEST(read_text(folder / "out") == kRingOfThree);
}

BOOST_AUTO_TEST_CASE(recoveries_and_warnings_are_returned) {
  const RunResult result = run<Ring>({"--workers=3", "--checkpoint-every=2", "--fault=throw:1@3"});
  BOOST_TEST(result.output == kRingOfThree);
  BOOST_TEST_REQUIRE(result.recoveries.size() == 1U);
  BOOST_TEST(result.recoveries[0].workers == std::vector{1});
  BOOST_TEST(result.recoveries[0].checkpoint.value_or(-1) == 2);
  BOOST_TEST(!result.recoveries[0].global);
  const RunResult full = run<Ring>({"--workers=3", "--checkpoint-every=1", "--fault=full:2@0"});
  BOOST_TEST(full.output == kRingOfThree);
  BOOST_TEST_REQUIRE(!full.warnings.empty());
  BOOST_TEST(has(full.warnings[0], "No space left"), full.warnings[0]);
}

BOOST_AUTO_TEST_CASE(every_failure_is_in_the_result) {
  const TemporaryFolder folder;
  const auto expect = [](const RunResult& result, Status status, const char* part) {
    BOOST_TEST((result.status == status && has(result.error, part)), result.error);
  };
  expect(run<Broken>({"--run-dir", folder / "run"}), Status::kFailed, "no luck");
  expect(run<Unbuildable>(), Status::kFailed, "'total' twice");
  expect(run<Ring>({"--no-such-option"}), Status::kRefused, "--no-such-option");
  expect(run<Ring>({"--rounds", "many"}), Status::kRefused, "many");
  expect(run<PageRank>({folder / "absent"}), Status::kRefused, "cannot read");
  expect(run<Ring>({"--fault", "kill-root:0@1"}), Status::kRefused, "would kill the program");
  expect(run<Ring>({"--processes", "2"}), Status::kRefused, "understudy::serve");
}

BOOST_AUTO_TEST_CASE(a_run_that_failed_is_resumed_by_the_same_words) {
  const std::vector<std::string> words{"--workers=3", "--checkpoint-every=2"};
  std::vector<std::string> fatal = words;
  fatal.emplace_back("--fault=fatal:0@3");
  BOOST_TEST(!run<Ring>(fatal).ok());
  const std::ifstream takes_the_next_descriptor("/dev/null");
  const RunResult result = run<Ring>(words);
  BOOST_TEST(result.output == kRingOfThree);
  BOOST_TEST(has(result.report, "\"resumed_from\": 2"));
}

BOOST_AUTO_TEST_CASE(progress_goes_to_the_stream_that_is_given) {
  std::ostringstream progress;
  BOOST_TEST(run<Ring>({"--fault", "throw:1@2"}, &progress).ok());
  BOOST_TEST(has(progress.str(), "throw:1@2"), progress.str());
}

BOOST_AUTO_TEST_CASE(no_signal_gets_a_handler_and_a_closed_pipe_ends_nothing) {
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ, SIGCHLD}) {
    BOOST_TEST_REQUIRE((std::signal(signal, SIG_DFL) != SIG_ERR));
  }
  BOOST_TEST(run<ServedRing>().ok());
  BOOST_TEST(run<SignalWatcher>().results.at("changed") == 0);

  std::array<int, 2> ends{};
  BOOST_TEST_REQUIRE(::pipe(ends.data()) == 0);
  ::close(ends[0]);
  BOOST_TEST(run<Ring>({"-o", "/dev/fd/" + std::to_string(ends[1])}).ok());
  ::close(ends[1]);
}

BOOST_AUTO_TEST_CASE(no_file_of_a_run_takes_the_number_of_a_closed_stream) {
  const int kept = ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO);
  ::close(STDERR_FILENO);
  const RunResult result = run<ServedRing>({"--workers=3"});
  std::error_code closed;
  const std::filesystem::path holder = std::filesystem::read_symlink("/proc/self/fd/2", closed);
  ::dup2(kept, STDERR_FILENO);
  ::close(kept);
  BOOST_TEST(result.output == kRingOfThree);
  BOOST_TEST(holder == "/dev/null");
}

BOOST_AUTO_TEST_CASE(a_crash_is_blamed_on_its_worker_though_the_program_ignores_its_children) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const RunResult result =
      run<ServedRing>({"--workers=3", "--processes=1", "--recovery=off", "--fault=crash:1@2"});
  static_cast<void>(std::signal(SIGCHLD, before));
  BOOST_TEST(has(result.error, "worker 1 failed in superstep 2"), result.error);
}

BOOST_AUTO_TEST_CASE(only_a_served_job_gets_processes_and_survives_a_kill) {
  BOOST_TEST(run<Ring>({"--pid"}).results.at("pid") == ::getpid());
  const RunResult result = run<ServedRing>({"--pid", "--workers=3", "--fault=kill:1@2"});
  BOOST_TEST(result.output == kRingOfThree);
  BOOST_TEST(result.results.at("pid") != ::getpid());
  BOOST_TEST(has(result.recoveries.at(0).cause, "SIGKILL"));
  BOOST_CHECK_THROW(serve<Ring>(), FatalError);
}

BOOST_AUTO_TEST_CASE(runs_on_several_threads_give_the_same_bytes_and_leak_no_descriptor,
                     *boost::unit_test::label("threads")) {
  const std::string graph = UNDERSTUDY_EXAMPLE_GRAPH;
  const std::string expected = run<PageRank>({graph, "--workers=2", "--iterations=5"}).output;
  BOOST_TEST_REQUIRE(!expected.empty());
  const std::ptrdiff_t descriptors = open_descriptors();
  std::vector<std::future<int>> callers;
  for (const char* threads : {"1", "2", "3", "4"}) {
    callers.push_back(std::async(std::launch::async, [&, threads] {
      int same = 0;
      for (int turn = 0; turn < 4; ++turn) {
        const RunResult result =
            run<PageRank>({graph, "--workers=2", "--iterations=5", "--threads", threads});
        same += result.output == expected ? 1 : 0;
      }
      return same;
    }));
  }
  for (std::future<int>& caller : callers) BOOST_TEST(caller.get() == 4);
  BOOST_TEST(open_descriptors() == descriptors);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
