// Open MPI, and the peers in Python. Any of them may be missing.
#pragma once

#include <string>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

/// Why Python cannot import `module`, or "" if it can.
std::string missing_module(const Suite& suite, const std::string& module);

/// Runs a script of this folder with a thread for each core.
Reading run_python(const Suite& suite, const std::string& script, const Words& arguments);

enum class MpiLink : bool { kSharedMemory, kTcp };

struct MpiLayout {
  MpiLink link = MpiLink::kSharedMemory;
  int ranks = 0;  ///< 0: one for each core.
};

/// Why Open MPI cannot take part, or "" if it can.
std::string missing_mpi(const Suite& suite);

/// Runs `command` on this host alone.
Reading run_mpi(const Suite& suite, MpiLayout layout, const Words& command);

/// Gives `figure`: the seconds of one allreduce, times `scale`.
Contender mpi_allreduce(const Suite& suite, MpiLayout layout, long doubles, int rounds,
                        const std::string& figure, double scale);

inline constexpr const char* kMpiOverTcp = "Open MPI over TCP";
inline constexpr const char* kMpiInMemory = "Open MPI over shared memory";

}  // namespace understudy::benchmarks
