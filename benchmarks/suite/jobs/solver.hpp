// Implicit heat by conjugate gradients, written in two ways. A time step takes a fixed number of
// iterations, each with a halo exchange and two sums.
#pragma once

#include <utility>
#include <vector>

#include "benchmarks/suite/numerics.hpp"
#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct SolverBase : Actor<double> {
  Parameter<int> size{this, "size", 32, "Cells along each edge", {2}};
  Parameter<int> steps{this, "steps", 10, "Time steps", {1}};
  State<Slab::Field> u{this, "u"};
  State<double> rho{this, "rho"};

  Slab slab() const { return {static_cast<std::size_t>(*size), worker(), workers()}; }

  void load(Loading& /*loading*/) override { *u = slab().first_temperature(); }

  void send_faces(const Slab& own, Slab::Field& p) {
    if (worker() > 0) send(worker() - 1, own.plane(p, 1));
    if (worker() + 1 < workers()) send(worker() + 1, own.plane(p, own.planes()));
  }

  void receive_halo(const Slab& own, Slab::Field& p) const {
    inbox().from(worker() - 1).copy_to(own.plane(p, 0).data());
    inbox().from(worker() + 1).copy_to(own.plane(p, own.planes() + 1).data());
  }

  void finish(Output& output) override { output.result("answer", *rho); }
};

/// The MPI program, call for call.
struct Solver : SolverBase {
  static constexpr const char* kName = "solver";
  static constexpr const char* kSummary = "Conjugate gradients as a loop of collectives";
  Slab::Field r, p, q;
  std::vector<int> neighbours;

  void prepare() override {
    r = p = q = slab().zeros();
    if (worker() > 0) neighbours.push_back(worker() - 1);
    if (worker() + 1 < workers()) neighbours.push_back(worker() + 1);
  }

  void superstep(Step& step) override {
    const Slab own = slab();
    *rho = step.all_reduce(own.begin(*u, r, p));
    for (int iteration = 0; iteration < Slab::kIterations; ++iteration) {
      send_faces(own, p);
      step.sync(neighbours);
      receive_halo(own, p);
      const double alpha = *rho / step.all_reduce(own.multiply(p, q));
      const double before = std::exchange(*rho, step.all_reduce(own.descend(alpha, p, q, *u, r)));
      own.turn(*rho / before, r, p);
    }
    if (step.number() + 1 == *steps) step.halt();
  }
};

/// Without collectives: one superstep for each, and every vector is declared.
struct StepwiseSolver : SolverBase {
  static constexpr const char* kName = "stepwise";
  static constexpr const char* kSummary = "Conjugate gradients with a superstep for each exchange";
  static constexpr int kSuperstepsInStep = 3 * Slab::kIterations + 1;
  State<Slab::Field> r{this, "r"}, p{this, "p"}, q{this, "q"};
  Sum<double> sum{this, "sum"};

  void superstep(Step& step) override {
    const Slab own = slab();
    const std::int64_t stage = step.number() % kSuperstepsInStep;
    if (stage == 0) {
      if (step.number() == 0) *q = own.zeros();
      if (step.number() > 0) own.turn(*sum / std::exchange(*rho, *sum), *r, *p);
      if (step.number() / kSuperstepsInStep == *steps) return step.halt();
      sum.add(own.begin(*u, *r, *p));
    } else if (stage % 3 == 1) {
      const double before = std::exchange(*rho, *sum);
      if (stage > 1) own.turn(*rho / before, *r, *p);
      send_faces(own, *p);
    } else if (stage % 3 == 2) {
      receive_halo(own, *p);
      sum.add(own.multiply(*p, *q));
    } else {
      sum.add(own.descend(*rho / *sum, *p, *q, *u, *r));
    }
  }
};

}  // namespace understudy::benchmarks
