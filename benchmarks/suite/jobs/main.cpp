// Jobs that load one part of the engine each. They use only the public API.
#include "understudy/main.hpp"

#include "benchmarks/suite/jobs/all_reduce.hpp"
#include "benchmarks/suite/jobs/empty.hpp"
#include "benchmarks/suite/jobs/flood.hpp"
#include "benchmarks/suite/jobs/idle.hpp"
#include "benchmarks/suite/jobs/solver.hpp"
#include "benchmarks/suite/jobs/training.hpp"

int main(int argc, char** argv) {
  using namespace understudy::benchmarks;
  return understudy::main<Empty, AllReduce, Flood, Idle, Solver, StepwiseSolver, Training>(argc,
                                                                                           argv);
}
