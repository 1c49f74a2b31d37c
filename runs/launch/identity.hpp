// What makes two runs the same run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// The linker's hash of the program, which survives copying and installing it.
std::string build_id();

/// The build ids of the program and of the shared libraries that it has loaded.
std::string library_builds();

/// Everything that determines a result, except the worker count and file contents, keyed by the
/// names that users see.
using Identity = std::map<std::string, std::string>;

Identity identify(const JobDescription& job, std::uint32_t tolerated_workers);

/// How `now` differs from `stored`, in words; empty if it does not.
std::string difference(const Identity& stored, const Identity& now);

// Names in an identity.
inline constexpr const char* kBuildFact = "the program's build";
std::string pipe_fact(const std::string& input);

/// How a command finds its unfinished runs.
struct CommandKeys {
  /// A name for the default run directory. The same command gives the same name, whatever has
  /// become of its inputs and of the program.
  std::string directory;
  /// For the command as it was typed. It holds in any working folder, and with a rebuilt program
  /// that has other parameters or defaults.
  std::string portable;
};

/// The second step of a launch. `output` is the absolute path of the main output.
CommandKeys identify_command(const RunRequest& request, const JobDescription& job,
                             const std::filesystem::path& output);

/// What the names of the default run directories of one job start with.
std::string folder_prefix(const JobDescription& job);

}  // namespace understudy::engine
