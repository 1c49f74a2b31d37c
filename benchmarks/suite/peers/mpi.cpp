// The MPI side of the benchmarks. Each command prints its seconds.
//
//   understudy_mpi_peer                          only starts and ends
//   understudy_mpi_peer allreduce DOUBLES ROUNDS as jobs/all_reduce.hpp
//   understudy_mpi_peer solver SIZE STEPS        as jobs/solver.hpp
//   understudy_mpi_peer training STEPS           as jobs/training.hpp
//   understudy_mpi_peer training-apart STEPS     the same, with the sum in a second array
#include <mpi.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/suite/numerics.hpp"

namespace understudy::benchmarks {
namespace {

class Rank {
 public:
  Rank() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  /// Returns whether the sum is right.
  bool all_reduce(int doubles, int rounds) const {
    std::vector<double> values(doubles, 1.0 / 3 + rank_);
    const auto repeat = [&](int times) {
      for (int round = 0; round < times; ++round) {
        values.front() = values.back() = rank_;
        MPI_Allreduce(MPI_IN_PLACE, values.data(), doubles, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      }
      return MPI_Wtime();
    };
    const double started = repeat(1 + rounds / 10);
    print((repeat(rounds) - started) / rounds, values.back());
    return values.back() == ranks_ * (ranks_ - 1) / 2.0;
  }

  void solve(int size, int steps) const {
    const Slab own(size, rank_, ranks_);
    Slab::Field u = own.first_temperature(), r = own.zeros(), p = r, q = r;
    double rho = 0;
    const double started = time_together();
    for (int step = 0; step < steps; ++step) {
      rho = sum(own.begin(u, r, p));
      for (int iteration = 0; iteration < Slab::kIterations; ++iteration) {
        exchange_halo(own, p);
        const double alpha = rho / sum(own.multiply(p, q));
        const double before = std::exchange(rho, sum(own.descend(alpha, p, q, u, r)));
        own.turn(rho / before, r, p);
      }
    }
    print(time_together() - started, rho);
  }

  void train(int steps, bool in_place) const {
    std::vector<float> weights = Perceptron::first_weights();
    std::vector<float> gradient(weights.size());
    std::vector<float> second(in_place ? 0 : weights.size());
    std::vector<float>& total = in_place ? gradient : second;
    double error = 0;
    const double started = time_together();
    for (int step = 0; step < steps; ++step) {
      error = Perceptron::differentiate(weights, rank_, step, gradient);
      MPI_Allreduce(in_place ? MPI_IN_PLACE : gradient.data(), total.data(),
                    static_cast<int>(total.size()), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
      Perceptron::descend(weights, total);
    }
    print(time_together() - started, error);
  }

 private:
  static double sum(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
  }

  static double time_together() {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
  }

  // Both directions are under way at once.
  void exchange_halo(const Slab& own, Slab::Field& p) const {
    std::vector<MPI_Request> requests;
    requests.reserve(4);
    const auto trade = [&](int peer, std::span<double> face, std::span<double> halo) {
      if (peer < 0 || peer == ranks_) return;
      const auto count = static_cast<int>(face.size());
      MPI_Irecv(halo.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
      MPI_Isend(face.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
    };
    trade(rank_ - 1, own.plane(p, 1), own.plane(p, 0));
    trade(rank_ + 1, own.plane(p, own.planes()), own.plane(p, own.planes() + 1));
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void print(double seconds, double answer) const {
    if (rank_ == 0) std::printf("seconds: %g\nanswer: %.17g\n", seconds, answer);
  }

  int rank_ = 0;
  int ranks_ = 0;
};

}  // namespace
}  // namespace understudy::benchmarks

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const understudy::benchmarks::Rank rank;
  const std::string command = argc > 1 ? argv[1] : "";
  const auto number = [&](int index) { return index < argc ? std::stoi(argv[index]) : 1; };
  const bool right = command != "allreduce" || rank.all_reduce(number(2), number(3));
  if (command == "solver") rank.solve(number(2), number(3));
  if (command.starts_with("training")) rank.train(number(2), command == "training");
  MPI_Finalize();
  return right ? 0 : 1;
}
