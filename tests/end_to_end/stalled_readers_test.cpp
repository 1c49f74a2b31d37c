// A reader that stops reading holds up neither the run nor a request to stop it.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <csignal>

#include "base/files/descriptor.hpp"
#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

const std::string kTalker = "meter --workers 2 --processes 2 --name it --prints 100000";

/// A named pipe, "pipe", that is full and that nothing reads.
struct StalledPipe : Bench {
  StalledPipe() {
    BOOST_TEST_REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
    pipe = engine::Descriptor(::open((folder / "pipe").c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    while (::write(pipe.get(), "\n", 1) == 1) continue;
  }

  /// Starts the job, and returns once it waits in superstep 5.
  std::unique_ptr<Running> start_stalled(const std::string& redirection,
                                         const std::string& options = "") {
    hold("5");
    auto running = start(kTalker + options + " " + redirection);
    await_held("5", 2);
    return running;
  }

  std::string read_until_end_of(const Running& running) const {
    std::string text;
    await("the end of the run", [&] {
      const bool ended = running.has_ended();
      std::array<char, 65536> bytes{};
      for (ssize_t count = 0; (count = ::read(pipe.get(), bytes.data(), bytes.size())) > 0;)
        text.append(bytes.data(), count);
      return ended;
    });
    return text;
  }

  engine::Descriptor pipe;
};

BOOST_FIXTURE_TEST_SUITE(stalled_readers, StalledPipe)

BOOST_AUTO_TEST_CASE(sigterm_checkpoints_and_exits) {
  for (const char* stalled : {"--events pipe", "2>pipe", "--report pipe"}) {
    BOOST_TEST_INFO_SCOPE(stalled);
    const auto running = start_stalled(stalled, " --steps 1000000 --prints 20000 --fresh");
    running->signal_root(SIGTERM);
    release("5");
    BOOST_TEST(running->wait().status == 75);
    BOOST_TEST(ask("status it")["checkpoint"] >= 6);
  }
}

BOOST_AUTO_TEST_CASE(stop_now_ends_the_run) {
  for (const char* stalled : {"--events pipe", "2>pipe", "--processes 0 >pipe --prints 0 2>&1"}) {
    BOOST_TEST_INFO_SCOPE(stalled);
    const auto running = start_stalled(stalled);
    await(
        "the run's entry",
        [&] {
          return !shell("\"$U\" status it").says("no run") &&
                 ask("status it")["state"] == "running";
        },
        kSeldom);
    BOOST_TEST(ask("stop it --now")["state"] == "stopped");
    BOOST_TEST(running->wait().status == 75);
    release("5");
  }
}

BOOST_AUTO_TEST_CASE(a_job_that_is_stuck_in_its_own_printing_is_stopped_by_the_second_signal) {
  const auto running = start_held(kTalker + " --processes 0 >pipe", "0", 2);
  release("0");
  running->signal_root(SIGTERM);
  await("the signal to be heard", [&] { return contains(running->messages(), "stopping"); });
  running->signal_root(SIGTERM);
  BOOST_TEST(running->wait().status == 75);
}

BOOST_AUTO_TEST_CASE(a_run_recovers_and_publishes_and_its_reader_misses_nothing) {
  const auto running = start(kTalker + " --fault kill:1@3 --events pipe 2>pipe");
  await("the result", [&] { return exists(folder / "out.tsv"); });
  const std::string text = read_until_end_of(*running);
  BOOST_TEST(running->wait().status == 0);
  BOOST_TEST(std::ranges::count(text, 'x') >= 2 * 12 * 100'000);
  for (const char* part : {"run_started", "worker_failed", "run_ended", "understudy: done"}) {
    BOOST_TEST(contains(text, part), part);
  }
}

BOOST_AUTO_TEST_CASE(a_run_ends_though_its_reader_never_comes_back) {
  const Ended ended = run(kTalker + " --prints 1000000 2>pipe");
  BOOST_TEST((ended.status == 0 && rows_of(output())[1] == 12));
}

BOOST_AUTO_TEST_CASE(a_reader_that_keeps_up_gets_more_than_the_buffer_holds) {
  const auto running = start(kTalker + " --prints 2000000 --quiet 2>pipe");
  BOOST_TEST(std::ranges::count(read_until_end_of(*running), 'x') == 2 * 12 * 2'000'000);
  BOOST_TEST(running->wait().status == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
