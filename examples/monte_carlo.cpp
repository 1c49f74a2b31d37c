// A Monte Carlo job: parameters, a kernel with random numbers, aggregates and a counter. It
// estimates pi from the share of darts that land in a circle. Any set of darts will do, so the job
// declares that it can finish without a worker that keeps failing.
//
//     monte_carlo run --workers 4 --tolerate-workers 1 --max-restarts 0 --fault throw:2@3
#include "understudy/actor.hpp"
#include "understudy/main.hpp"

struct MonteCarlo : understudy::Actor<> {
  Parameter<int> rounds{this, "rounds", 10, "Supersteps", {1}};
  Parameter<long> darts{this, "darts", 100'000, "Darts of each worker in each round", {1}};
  Random random{this};
  State<long> hits{this, "hits"};
  Sum<long> all_hits{this, "all_hits"}, all_darts{this, "all_darts"};
  Counter thrown{this, "thrown"};

  bool tolerates_lost_workers() const override { return true; }

  void superstep(Step& step) override {
    const auto dice = random.stream(worker());
    *hits += understudy::sum_over_indices(
        *darts, UNDERSTUDY_KERNEL(long dart) {
          auto draw = dice(dart);
          const double x = draw.uniform();
          const double y = draw.uniform();
          return x * x + y * y < 1 ? 1L : 0L;
        });
    thrown.add(*darts);
    if (step.number() + 1 < *rounds) return;
    // Both sums are over the workers that are left, so their ratio is still right.
    all_hits.add(*hits);
    all_darts.add(*darts * *rounds);
    step.halt();
  }

  void finish(Output& output) override {
    output.result("pi", 4 * static_cast<double>(*all_hits) / static_cast<double>(*all_darts));
  }
};

int main(int argc, char** argv) { return understudy::main<MonteCarlo>(argc, argv); }
