// A job with its parameters and inputs, in a form that any process of the run can build it from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "runs/inputs/input_files.hpp"
#include "runs/launch/request.hpp"
#include "runs/output/worker_output.hpp"
#include "supervision/tree/tree.hpp"
#include "understudy/input_data.hpp"

namespace understudy::engine {

struct JobDescription {
  std::string name;
  std::map<std::string, std::string> parameters;     ///< All that have a value, defaults too.
  std::map<std::string, std::string> inputs;         ///< Paths of those that are given, by name.
  std::map<std::string, detail::InputSetup> setups;  ///< Of all that are declared.
  /// The inputs that are pipes. Once they have been copied, each has a digest of its content.
  std::map<std::string, std::string> piped;
  /// Size and times, by absolute path, of the inputs and their companions.
  std::map<std::string, std::string> stamps;
  ResultShapes results;
  Tracing tracing;
  std::map<std::string, InputFiles> files;  ///< The inputs that are not pipes.
  /// Where the processes of one launch leave files for each other: see `StagedInputs`.
  std::string staging_folder;
  std::string code_digest;  ///< Of an `InterpretedJob`. Only the root has it.
};

/// The total size of the inputs; nothing if the job has none.
std::optional<std::uint64_t> input_bytes(const JobDescription& job);

std::map<std::string, InputContent> contents_of(const JobDescription& job);

std::string encode(const JobDescription& job);
JobDescription decode_job(const std::string& encoded);

}  // namespace understudy::engine
