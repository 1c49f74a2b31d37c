// Where a user's runs are kept, unless they are told another place.
#pragma once

#include <filesystem>
#include <string>

namespace understudy::engine {

/// The user's folder for the registry, the records of runs and the default run directories. Throws
/// InputError if the user has no home.
std::filesystem::path state_folder();

/// The folder that holds the default run directories.
std::filesystem::path default_runs_folder();

/// Where a run's events and its processes' output are kept.
std::filesystem::path record_folder(const std::string& id);

}  // namespace understudy::engine
