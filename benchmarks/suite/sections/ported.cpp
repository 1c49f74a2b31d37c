// Programs as MPI users write them: a solver and a training run, each against the same arithmetic
// under Open MPI. All must reach the same answer.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <optional>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

struct Port {
  std::string name;
  Words job;
  double most_ratio = 0;
  std::string peer = kMpiInMemory;  ///< The MPI program that makes the same calls.
};

/// `peers` holds each MPI program's arguments by its name.
Comparison compare_ports(Suite& suite, const std::string& title, const std::vector<Port>& ports,
                         const std::map<std::string, Words>& peers) {
  std::optional<double> first_answer;
  const auto checked = [&](double seconds, double answer) {
    // Open MPI may add in another order if there are more than two ranks.
    if (!(std::abs(answer - first_answer.value_or(answer)) <= 1e-3 * answer)) {
      throw std::runtime_error(fmt::format("the answers {} and {} differ", *first_answer, answer));
    }
    first_answer = answer;
    return Reading{{"compute", seconds}};
  };
  std::vector<Contender> contenders;
  contenders.reserve(ports.size() + peers.size());
  for (const Port& port : ports) {
    contenders.push_back({port.name, [&] {
                            const Reading run = suite.runner.understudy({port.job, {}, SMALL_JOBS});
                            return checked(run.at("compute"), run.at("/result/answer"));
                          }});
  }
  for (const auto& peer : peers) {
    const auto run_peer = [&] {
      run_mpi(suite, {MpiLink::kSharedMemory}, Words{MPI_PEER} + peer.second);
      return checked(suite.runner.printed("seconds:")[0], suite.runner.printed("answer:")[0]);
    };
    contenders.push_back({peer.first, run_peer, missing_mpi(suite)});
  }

  Comparison times = suite.compare(title + "; seconds", {"compute"}, contenders);
  for (const Port& port : ports) {
    suite.scores.score(fmt::format("{}, {} / {}", title, port.name, port.peer),
                       times.ratio(port.name, port.peer, "compute"), at_most(port.most_ratio));
  }
  return times;
}

}  // namespace

void measure_solver(Suite& suite) {
  for (const auto& [size, all_steps] : {std::pair(32, 400), {64, 60}, {160, 4}}) {
    if (suite.settings.small && size > 32) return;
    const std::string steps = std::to_string(suite.size(all_steps, 2));
    const Words parameters{fmt::format("--size={}", size), "--steps=" + steps};
    std::vector<Port> ports{{"collectives", Words{"solver"} + parameters, size == 32 ? 1.25 : 1.1}};
    if (size == 32) ports.push_back({"supersteps", Words{"stepwise"} + parameters, 1.5});
    compare_ports(suite, fmt::format("conjugate gradients on {}^3", size), ports,
                  {{kMpiInMemory, {"solver", std::to_string(size), steps}}});
  }
}

void measure_training(Suite& suite) {
  const std::string steps = std::to_string(suite.size(400, 2));
  const Words job{"training", "--steps=" + steps};
  // An ArraySum leaves the gradient as it is, and gives the sum in a second array.
  const std::string apart = "Open MPI with a second array";
  const Comparison times = compare_ports(
      suite, "minibatch SGD",
      {{"all_reduce", job, 1.2}, {"ArraySum", job + Words{"--aggregate"}, 1.2, apart}},
      {{kMpiInMemory, {"training", steps}}, {apart, {"training-apart", steps}}});
  suite.scores.score("minibatch SGD, ArraySum / Open MPI in place",
                     times.ratio("ArraySum", kMpiInMemory, "compute"));
}

}  // namespace understudy::benchmarks
