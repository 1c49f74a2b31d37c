// A whole run of PageRank on ten edges, against mpirun with a program that only calls MPI_Init and
// MPI_Finalize, and with one that is no MPI program at all.
#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_startup(Suite& suite) {
  constexpr const char* kTrivial = "mpirun, MPI_Init and MPI_Finalize";
  constexpr const char* kTrue = "mpirun /bin/true";
  Graph& graph = suite.inputs.ten_edges();
  const auto mpirun = [&](const char* name, const char* program) {
    return Contender{
        name, [&suite, program] { return run_mpi(suite, {MpiLink::kSharedMemory}, {program}); },
        missing_mpi(suite)};
  };
  // These runs are so short that they can afford more turns, and need them.
  const Comparison times =
      suite.scores.compare("a run on ten edges; seconds", {"whole"},
                           {{kTolerant, [&] { return graph.run(suite.runner, {}); }},
                            mpirun(kTrivial, MPI_PEER),
                            mpirun(kTrue, "/bin/true")},
                           suite.settings.turns * suite.size(3, 1));
  suite.scores.score("a run on ten edges / mpirun's start-up",
                     times.ratio(kTolerant, kTrivial, "whole"), at_most(0.4));
  suite.scores.score("a run on ten edges / mpirun /bin/true",
                     times.ratio(kTolerant, kTrue, "whole"));
}

}  // namespace understudy::benchmarks
