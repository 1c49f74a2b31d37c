// The peers that come from Debian's packages. Any of them may be missing.
#pragma once

#include <string>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

/// Why Debian's Python cannot import `module`, or "" if it can.
std::string missing_module(const Suite& suite, const std::string& module);

/// Runs a script of this folder with Debian's Python, with a thread for each core.
Reading run_python(const Suite& suite, const std::string& script, const Words& arguments);

enum class MpiLink : bool { kSharedMemory, kTcp };

/// Why Open MPI cannot take part, or "" if it can.
std::string missing_mpi(const Suite& suite);

/// Runs a rank of `command` for each core, on this host alone.
Reading run_mpi(const Suite& suite, MpiLink link, const Words& command);

/// Gives `figure`: the seconds of one allreduce, times `scale`.
Contender mpi_allreduce(const Suite& suite, MpiLink link, long doubles, int rounds,
                        const std::string& figure, double scale);

inline constexpr const char* kMpiOverTcp = "Open MPI over TCP";
inline constexpr const char* kMpiInMemory = "Open MPI over shared memory";

}  // namespace understudy::benchmarks
