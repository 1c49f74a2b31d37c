// What lost hosts cost PageRank on Kron, with four hosts on loopback and the default settings.
//
// Failover: the root is killed or frozen after a checkpoint. The clock stops when the next root
// begins a superstep after the one from which it has resumed.
//
// Throughput: the oldest host is killed every 20 s, the root first, and a replacement joins at
// once. The run takes about a minute when calm, and must give the calm run's bytes.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files/mapped_file.hpp"
#include "base/random_number.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kHosts = 4;

double wall_time() {
  return engine::Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// A process group that ends with this object, or with the benchmark.
class HostProcess {
 public:
  HostProcess(Words command, const std::string& log) {
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    pid_ = ::fork();
    if (pid_ < 0) engine::throw_errno("cannot start a host");
    if (pid_ == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::setpgid(0, 0);
      ::dup2(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
      ::execv(words[0], words.data());
      ::_exit(127);
    }
    ::setpgid(pid_, pid_);
  }
  HostProcess(const HostProcess&) = delete;
  HostProcess& operator=(const HostProcess&) = delete;
  ~HostProcess() {
    signal(SIGKILL);
    if (!status_) ::waitpid(pid_, nullptr, 0);
  }

  void signal(int number) const {
    if (!status_) ::killpg(pid_, number);
  }

  /// Nothing while it runs.
  std::optional<int> status() {
    if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
    return status_;
  }

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
};

class LoopbackCluster {
 public:
  LoopbackCluster(Suite& suite, int rounds) : suite_(suite), runner_(suite.runner) {
    const Settings& settings = suite.settings;
    runner_.program({settings.program, "keygen", runner_.file("key")});
    shared_ = {"--key", runner_.file("key"), "--run-dir",
               settings.bucket.empty()
                   ? runner_.file("run")
                   : fmt::format("{}/{:016x}", settings.bucket, engine::random_number())};
    hosts.emplace_back(
        Words{settings.program, "run", "pagerank", suite.inputs.kron().path_for({}), "--undirected",
              fmt::format("--iterations={}", rounds), fmt::format("--nodes={}", kHosts),
              fmt::format("--heartbeat-timeout={}s", heartbeat_timeout(suite)), "--device=cpu",
              "--listen=127.0.0.1:0", "--events", runner_.file("events"), "-o",
              runner_.file("result.tsv")} +
            shared_,
        runner_.file("log"));
    for (int host = 1; host < kHosts; ++host) join();
  }

  static double heartbeat_timeout(const Suite& suite) { return suite.size(5.0, 1.0); }

  void join() {
    hosts.emplace_back(Words{suite_.settings.program, "join"} + shared_, runner_.file("log"));
  }

  /// The next event of that name, from any root.
  nlohmann::json await(const std::string& name) {
    for (const Stopwatch waited; waited.seconds() < 600;) {
      if (!events_.is_open()) events_.open(runner_.file("events"));
      const bool has_ended = hosts.back().status().has_value();
      events_.clear();
      for (char next = 0; events_.get(next);) {
        line_.push_back(next);
        if (next != '\n') continue;
        nlohmann::json event = nlohmann::json::parse(std::exchange(line_, ""));
        if (event.at("event") == name) return event;
      }
      if (has_ended && hosts.back().status() != 0) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    throw std::runtime_error(
        fmt::format("no event '{}':\n{}", name, engine::MappedFile(runner_.file("log")).text()));
  }

  bool has_result() const { return std::filesystem::exists(runner_.file("result.tsv")); }

  std::list<HostProcess> hosts;

 private:
  Suite& suite_;
  const Runner& runner_;
  Words shared_;
  std::ifstream events_;
  std::string line_;
};

Reading fail_over(Suite& suite, int signal) {
  LoopbackCluster cluster(suite, 1'000'000);
  cluster.await("checkpoint_committed");
  const double lost = wall_time();
  cluster.hosts.front().signal(signal);
  const nlohmann::json started = cluster.await("run_started");
  nlohmann::json superstep;
  while ((superstep = cluster.await("superstep")).at("superstep") <= started.at("resumed_from")) {
  }
  const double seconds = superstep.at("time").get<double>() - lost;
  for (const HostProcess& host : cluster.hosts) host.signal(SIGSTOP);  // Or they would fail over.
  return {{"new root", started.at("time").get<double>() - lost},
          {"work goes on", seconds},
          {"heartbeat timeouts", seconds / LoopbackCluster::heartbeat_timeout(suite)}};
}

/// `result` is empty, or else what the run must give.
Reading run_with_losses(Suite& suite, int rounds, double interval, std::string& result) {
  LoopbackCluster cluster(suite, rounds);
  const double began = cluster.await("superstep").at("time");
  double losses = 0;
  while (interval > 0 && !cluster.has_result() && !cluster.hosts.back().status()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (wall_time() < began + (losses + 0.5) * interval || cluster.has_result()) continue;
    cluster.hosts.pop_front();
    cluster.join();
    ++losses;
  }
  const nlohmann::json end = cluster.await("run_ended");
  if (end.at("status") != "succeeded") throw std::runtime_error("the run ended with " + end.dump());
  const double ended = end.at("time");
  const std::string own(engine::MappedFile(suite.runner.file("result.tsv")).text());
  if (!result.empty() && own != result)
    throw std::runtime_error("the lost hosts changed the result");
  result = own;
  return {{"seconds", ended - began},
          {"supersteps a second", rounds / (ended - began)},
          {"hosts lost", losses}};
}

void compare_throughput(Suite& suite) {
  const double interval = suite.size(20.0, 4.0);
  const int trial_rounds = suite.size(100, 2000);
  std::string result;
  const double rate = run_with_losses(suite, trial_rounds, 0, result).at("supersteps a second");
  const int rounds =
      std::max(1, static_cast<int>(rate * interval * suite.size<double>(kHosts, 0.75)));
  result.clear();
  const Comparison runs = suite.compare(
      fmt::format("kron pagerank on {} hosts, {} supersteps", kHosts, rounds),
      {"seconds", "supersteps a second", "hosts lost"},
      {{"calm", [&] { return run_with_losses(suite, rounds, 0, result); }},
       {"losing hosts", [&] { return run_with_losses(suite, rounds, interval, result); }}});
  suite.scores.score("throughput with a host lost every 20 s / calm",
                     runs.ratio("losing hosts", "calm", "supersteps a second"), at_least(0.8));
}

}  // namespace

void measure_failover(Suite& suite) {
  const Comparison times = suite.compare("kron pagerank: seconds from the loss of the root",
                                         {"new root", "work goes on", "heartbeat timeouts"},
                                         {{"killed", [&] { return fail_over(suite, SIGKILL); }},
                                          {"frozen", [&] { return fail_over(suite, SIGSTOP); }}});
  for (const std::string loss : {"killed", "frozen"}) {
    suite.scores.score("heartbeat timeouts until work goes on after the root is " + loss,
                       times(loss, "heartbeat timeouts"), at_most(3));
  }
  compare_throughput(suite);
}

}  // namespace understudy::benchmarks
