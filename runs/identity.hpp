// What makes two runs the same run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "runs/job_description.hpp"

namespace understudy::engine {

/// The linker's hash of the program, which survives copying and installing it.
std::string build_id();

/// Those of the shared libraries that it has loaded.
std::string library_builds();

/// All that decides a result but the worker count and the content of files, each under a name for
/// users.
using Identity = std::map<std::string, std::string>;

Identity identify(const JobDescription& job, std::uint32_t tolerated_workers);

/// How `now` differs from `stored`, in words; empty if it does not.
std::string difference(const Identity& stored, const Identity& now);

// Names in an identity.
inline constexpr const char* kBuildFact = "the program's build";
std::string pipe_fact(const std::string& input);

/// A name for the default run directory. The same command gives the same name, whatever has become
/// of its inputs and of the program.
std::string command_key(const RunRequest& request, const JobDescription& job,
                        const std::filesystem::path& output);

/// The same for the command as it was typed: it holds in any working folder, and with a rebuilt
/// program that has other parameters or defaults.
std::string portable_key(const RunRequest& request, const JobDescription& job);

/// What the names of the default run directories of one job start with.
std::string folder_prefix(const JobDescription& job);

}  // namespace understudy::engine
