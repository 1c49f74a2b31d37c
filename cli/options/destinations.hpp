// The files that a `run` command writes, and where they go if the root's host is lost.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/options/arguments.hpp"
#include "runs/cluster/lease_files.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

/// The local regular files among the outputs and the files of --report, --events and --trace.
std::vector<std::filesystem::path> local_files_of(const Arguments& arguments);

/// For a root that has taken over: points each file that only an earlier root could write into the
/// run directory, and notes that in `run`. Returns what to tell the user.
std::vector<std::string> divert_files(Arguments& arguments, const std::filesystem::path& run_folder,
                                      RunSummary& run);

/// For the host that started the run: copies what the last root has diverted to where `arguments`
/// ask for it, unless this host has `streamed` it itself. Throws FatalError or InputError.
void deliver_diverted_files(const Arguments& arguments, const LeaseRecord& last,
                            const std::map<std::string, Streamed>& streamed);

}  // namespace understudy::engine
