// A job with its parameters and inputs, in a form that any process of the run can build it from.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runs/input_files.hpp"
#include "runs/request.hpp"
#include "runs/worker_output.hpp"
#include "supervision/tree.hpp"
#include "understudy/input_data.hpp"

namespace understudy {
class Input;
}

namespace understudy::engine {

struct JobDescription {
  std::string name;
  std::map<std::string, std::string> parameters;     ///< All that have a value, defaults too.
  std::map<std::string, std::string> inputs;         ///< Paths of those that are given, by name.
  std::map<std::string, detail::InputSetup> setups;  ///< Of all that are declared.
  /// The inputs that are pipes. Once they have been copied, each has the hash of its bytes.
  std::map<std::string, std::string> piped;
  /// Size and times, by absolute path, of the inputs and their companions.
  std::map<std::string, std::string> stamps;
  ResultShapes results;
  Tracing tracing;
  std::map<std::string, InputFiles> files;  ///< The inputs that are no pipes.
  /// Where the processes of one launch leave files for each other: see `StagedInputs`.
  std::string staging_folder;
};

/// The name by which the command line knows a job.
std::string job_name(const detail::JobType& job);

/// Throws FatalError if two jobs have one name.
std::vector<std::string> job_names(std::span<const detail::JobType> jobs);

/// Checks a request against what its job declares, and stamps the inputs. Throws InputError.
JobDescription describe_job(const RunRequest& request);

/// An instance with its parameters and inputs set.
std::unique_ptr<Job> make_job(const detail::JobType& type, const JobDescription& job);

/// Takes over, and stamps, the path that `input` now has. Throws InputError.
void replace_input(const Input& input, JobDescription& job);

/// The size of the inputs together; nothing if there is none.
std::optional<std::uint64_t> input_bytes(const JobDescription& job);

/// What is known of the files of each input.
std::map<std::string, InputContent> contents_of(const JobDescription& job);

std::string encode(const JobDescription& job);
JobDescription decode_job(const std::string& encoded);

JobServices make_services(const detail::JobType& type, const JobDescription& job);

/// In a worker process: the services for an encoded description of one of `jobs`.
JobServices make_services(std::span<const detail::JobType> jobs, const std::string& encoded);

}  // namespace understudy::engine
