// Kills, freezes and stops from outside, at random times, on random layouts.
//
// UNDERSTUDY_CHAOS_RUNS sets the number of runs and UNDERSTUDY_CHAOS_SEED the first one's seed.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <thread>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

constexpr int kSupersteps = 40;

int setting(const char* name, int fallback) {
  const char* text = ::secure_getenv(name);
  return text == nullptr ? fallback : std::stoi(text);
}

class Chaos : public Bench {
 public:
  explicit Chaos(int seed) : random_(seed), workers_(between(2, 6)) {}

  /// Returns the number of faults that struck.
  int play() {
    write_graph();
    const std::string job = choose_job();
    const std::string command = job + choose_options();
    BOOST_TEST_INFO_SCOPE(command);
    std::unique_ptr<Running> running = start(command);
    int struck = 0;
    int superstep = -4;  // Below 0: during the start and the loading.
    for (int faults = between(1, 5); faults > 0; --faults) {
      if (between(0, 2) != 0) superstep = std::min(superstep + between(0, 20), kSupersteps - 1);
      await_moment(*running, superstep);
      if (between(0, 7) != 0) {
        struck += strike_worker(*running) ? 1 : 0;
      } else {
        struck += strike_root(*running) ? 1 : 0;
        running = start(command);
      }
    }
    const Ended ended = running->wait();
    expect_right(ended, job);
    // Replay has all that it needs after any number of kills.
    BOOST_TEST(!ended.says("not deterministic"), ended.messages);
    return struck;
  }

 private:
  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  std::string one_of(const std::vector<std::string>& texts) {
    return texts[between(0, static_cast<int>(texts.size()) - 1)];
  }

  std::string choose_job() {
    const std::string steps = std::to_string(kSupersteps);
    return one_of({"mixer --pause 1 --steps " + steps, "mixer --messages 20000 --steps " + steps,
                   "collector --pause 1 --steps " + steps,
                   "collector --length 12000 --steps " + steps,
                   "pagerank graph.txt --iterations " + steps}) +
           " --workers " + std::to_string(workers_);
  }

  std::string choose_options() {
    std::string options = " --heartbeat-timeout 0.4 --max-restarts 1000";
    options += " --processes " + std::to_string(between(1, std::min(workers_, 4)));
    options += " --threads " + one_of({"1", "2"});
    options += " --checkpoint-every " + one_of({"2", "5", "13", "20ms", "auto", "1000"});
    options += " --keep-checkpoints " + one_of({"1", "2"});
    options += one_of({"", "", " --log-memory 1K"});
    options += " --recovery " + one_of({"confined", "confined", "confined", "global"});
    return options + " --transport " + one_of({"shared-memory", "shared-memory", "tls"});
  }

  void await_moment(Running& running, int superstep) {
    running.await_event({{"event", "worker_started"}});
    await("the moment to strike", [&] {
      const auto reached = [&](const Json& event) {
        return event.value("superstep", -1) >= superstep;
      };
      return running.has_ended() || std::ranges::any_of(running.events(), reached);
    });
    std::this_thread::sleep_for(std::chrono::microseconds(between(0, 1) * between(0, 15'000)));
  }

  bool strike_worker(Running& running) {
    const int signal = between(0, 4) == 0 ? SIGSTOP : SIGKILL;
    const int worker = between(0, workers_ - 1);
    return running.signal_child(running.pid_of(worker), signal);
  }

  /// Ends the run, unless it has just succeeded.
  bool strike_root(Running& running) {
    const int signal = between(0, 1) == 0 ? SIGTERM : SIGKILL;
    running.signal_root(signal);
    const Ended ended = running.wait();
    BOOST_TEST((ended.status == 0 || ended.status == (signal == SIGTERM ? 75 : 128 + SIGKILL)),
               "exit status " << ended.status << " after:\n"
                              << ended.messages);
    if (ended.status == 75) BOOST_TEST(!exists(folder / "out.tsv"));
    remove(folder / "out.tsv");
    return ended.status != 0;
  }

  std::mt19937 random_;
  int workers_;
};

BOOST_AUTO_TEST_SUITE(chaos)

BOOST_AUTO_TEST_CASE(no_fault_from_outside_gives_a_wrong_byte_or_a_hang) {
  const int runs = setting("UNDERSTUDY_CHAOS_RUNS", 36);
  const int first = setting("UNDERSTUDY_CHAOS_SEED", 1);
  int struck = 0;
  for (int seed = first; seed < first + runs; ++seed) {
    BOOST_TEST_INFO_SCOPE("UNDERSTUDY_CHAOS_SEED=" << seed);
    try {
      struck += Chaos(seed).play();
    } catch (const std::exception& error) {
      BOOST_ERROR(error.what());
    }
  }
  std::cout << struck << " faults struck " << runs << " runs\n";
  BOOST_TEST(struck >= runs / 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
