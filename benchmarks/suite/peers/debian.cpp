#include "benchmarks/suite/peers/debian.hpp"

#include <filesystem>

namespace understudy::benchmarks {
namespace {

constexpr const char* kLeftOut = "left out by --no-peers";

}  // namespace

std::string missing_module(const Suite& suite, const std::string& module) {
  if (suite.settings.no_peers) return kLeftOut;
  const Program import{{suite.settings.python, "-c", "import " + module}, suite.runner.file("log")};
  const bool found =
      std::filesystem::exists(suite.settings.python) && run_program(import).exit_status == 0;
  return found ? "" : suite.settings.python + " lacks " + module + "; add --python";
}

Reading run_python(const Suite& suite, const std::string& script, const Words& arguments) {
  const Words start{"/usr/bin/env", "OMP_NUM_THREADS=" + std::to_string(suite.runner.cores()),
                    suite.settings.python, "-Wignore", Path(PEER_SCRIPTS) / script};
  return suite.runner.program(start + arguments);
}

std::string missing_mpi(const Suite& suite) {
  if (suite.settings.no_peers) return kLeftOut;
  return std::filesystem::exists(MPIRUN) && std::filesystem::exists(MPI_PEER)
             ? ""
             : "Open MPI is missing";
}

// Naming the transports also spares mpirun its search for faster networks.
Reading run_mpi(const Suite& suite, MpiLayout layout, const Words& command) {
  const std::string ranks = std::to_string(layout.ranks > 0 ? layout.ranks : suite.runner.cores());
  const Words start{MPIRUN, "--allow-run-as-root", "--oversubscribe", "--use-hwthread-cpus", "-n",
                    ranks};
  const Words transport{"--mca", "pml", "ob1",
                        "--mca", "btl", layout.link == MpiLink::kTcp ? "self,tcp" : "self,vader"};
  const Words loopback{"--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"};
  return suite.runner.program(start + transport + loopback + command);
}

Contender mpi_allreduce(const Suite& suite, MpiLayout layout, long doubles, int rounds,
                        const std::string& figure, double scale) {
  const auto run = [=, &suite] {
    run_mpi(suite, layout,
            {MPI_PEER, "allreduce", std::to_string(doubles), std::to_string(rounds)});
    return Reading{{figure, scale * suite.runner.printed("seconds:")[0]}};
  };
  return {layout.link == MpiLink::kTcp ? kMpiOverTcp : kMpiInMemory, run, missing_mpi(suite)};
}

}  // namespace understudy::benchmarks
