// The options of `run`, and their conversion to a `RunRequest`.
#pragma once

#include <string>
#include <vector>

#include "cli/options/arguments.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

inline constexpr std::uint32_t kMaxThreads = 1024;

std::vector<Option> common_run_options();

/// The job's inputs and parameters, and the options on reading those inputs.
std::vector<Option> job_options(Job& job);

/// `job_options`, the job's additional outputs, and then the common options.
std::vector<Option> run_options(Job& job);

/// The job's inputs that were given, by name. Throws InputError.
std::map<std::string, std::string> read_inputs(Job& job, const Arguments& arguments);

/// Likewise for its additional outputs.
std::map<std::string, std::filesystem::path> read_outputs(const Arguments& arguments);

/// `job` is an instance of `type`. Throws InputError.
RunRequest read_request(const detail::JobType& type, Job& job, const Arguments& arguments);

}  // namespace understudy::engine
