// What a killed worker costs PageRank.
//
// CPU time: one of 8 single-worker processes is killed 15 supersteps after a checkpoint. The CPU
// clocks of the root and all worker processes are read at the failure, and again when the recovery
// has ended. A difference of whole runs would drown a confined recovery in their noise.
//
// Delay: a worker is killed halfway through the usual run, which is then compared with a calm one.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

// The checkpoint of superstep 40 waits for that of 20, so the kill always comes after one.
constexpr int kCheckpointEvery = 20;
constexpr int kKillAt = 55;
constexpr int kRecoveryRounds = 59;

/// Follows the events of a run.
class RecoveryClock {
 public:
  void follow(const std::stop_token& ended, const std::string& path) {
    std::ifstream file;
    std::string line;
    for (bool last = false; !last; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      last = ended.stop_requested();
      if (!file.is_open()) file.open(path);
      file.clear();
      for (char next = 0; file.get(next);) {
        line.push_back(next);
        if (next == '\n') on_event(nlohmann::json::parse(std::exchange(line, ""), nullptr, false));
      }
    }
  }

  /// 0 if the run ended before its clocks were read.
  double seconds() const { return seconds_; }

 private:
  enum class Stage { kCalm, kRecovering, kRecovered };

  void on_event(const nlohmann::json& event) {
    if (!event.is_object()) return;
    const std::string kind = event.value("event", "");
    if (kind == "run_started" || kind == "worker_started") {
      at_failure_.try_emplace(event.at("pid").get<pid_t>(), 0);
    } else if (stage_ == Stage::kCalm && kind == "worker_failed") {
      stage_ = Stage::kRecovering;
      for (auto& [process, seconds] : at_failure_) seconds = cpu_seconds(process);
    } else if (stage_ == Stage::kRecovering && kind == "recovery_ended") {
      stage_ = Stage::kRecovered;
      for (const auto& [process, before] : at_failure_) {
        seconds_ += std::max(cpu_seconds(process) - before, 0.0);
      }
    }
  }

  // 0 for a process that is gone.
  static double cpu_seconds(pid_t process) {
    clockid_t clock{};
    timespec time{};
    if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return 0;
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }

  Stage stage_ = Stage::kCalm;
  std::map<pid_t, double> at_failure_;
  double seconds_ = 0;
};

void require_one_recovery(const Reading& reading) {
  if (!reading.contains("/recoveries/0/seconds") || reading.contains("/recoveries/1/seconds")) {
    throw std::runtime_error("the kill did not lead to one recovery");
  }
}

Reading recover(Suite& suite, const std::string& mode) {
  const std::string events = suite.runner.file("events.jsonl");
  const Words options{"--workers=8",
                      "--processes=8",
                      "--recovery=" + mode,
                      "--events=" + events,
                      fmt::format("--checkpoint-every={}", kCheckpointEvery),
                      fmt::format("--fault=kill:7@{}", kKillAt)};
  suite.runner.sweep();  // Or the clock could open the events of the last run.
  RecoveryClock clock;
  std::jthread follower([&](const std::stop_token& ended) { clock.follow(ended, events); });
  const Reading reading =
      suite.inputs.kron().run(suite.runner, {"pagerank", kRecoveryRounds}, {.options = options});
  follower = {};
  require_one_recovery(reading);
  if (!reading.contains("/recoveries/0/checkpoint")) {
    throw std::runtime_error("the kill came before any checkpoint");
  }
  return {{"CPU seconds", clock.seconds()},
          {"seconds", reading.at("/recoveries/0/seconds")},
          {"supersteps lost", kKillAt - reading.at("/recoveries/0/checkpoint")}};
}

void compare_cpu_time(Suite& suite) {
  const Comparison costs = suite.compare("kron pagerank: the recovery of one of 8 processes",
                                         {"CPU seconds", "seconds", "supersteps lost"},
                                         {{"confined", [&] { return recover(suite, "confined"); }},
                                          {"global", [&] { return recover(suite, "global"); }}});
  suite.scores.score("recovery of one of 8 processes, CPU time: confined / global",
                     costs.ratio("confined", "global", "CPU seconds"), at_most(1.0 / 3));
}

// Loading comes before the kill, and would only add its noise to the difference.
Reading delay(Suite& suite) {
  const GraphJob job;
  const int victim = suite.runner.cores() - 1;
  const auto after_load = [](const Reading& run) { return run.at("whole") - run.at("load"); };
  const double calm = after_load(suite.inputs.kron().run(suite.runner, job));
  const Reading killed = suite.inputs.kron().run(
      suite.runner, job, {.options = {fmt::format("--fault=kill:{}@{}", victim, job.rounds / 2)}});
  require_one_recovery(killed);
  const std::string figures = fmt::format("/workers/{}/figures/", victim);
  const double own = killed.at(figures + "restore_seconds") + killed.at(figures + "replay_seconds");
  return {{"calm", calm},
          {"with the kill", after_load(killed)},
          {"its restore and replay", own},
          {"delay beyond those", after_load(killed) - calm - own}};
}

}  // namespace

void measure_recovery(Suite& suite) {
  compare_cpu_time(suite);
  suite.compare("kron pagerank with a worker killed halfway: seconds from superstep 0 to the exit",
                {"calm", "with the kill", "its restore and replay", "delay beyond those"},
                {{kTolerant, [&] { return delay(suite); }}});
}

}  // namespace understudy::benchmarks
