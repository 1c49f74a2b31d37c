// The default locations of a user's runs and their records.
#pragma once

#include <filesystem>
#include <string>

namespace understudy::engine {

/// The user's folder for the registry, the records of runs and the default run directories. Throws
/// InputError if the user has no home.
std::filesystem::path state_folder();

std::filesystem::path default_runs_folder();

/// Where a run's events and its processes' output are kept.
std::filesystem::path record_folder(const std::string& id);

}  // namespace understudy::engine
