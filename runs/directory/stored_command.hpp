// The command of a run, as its manifests and the registry hold it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace understudy::engine {

struct StoredCommand {
  std::string program;  ///< The executable's path.
  std::string folder;   ///< The working folder.
  std::string job;
  std::vector<std::string> words;             ///< The arguments after the job.
  std::map<std::string, std::string> pinned;  ///< The inputs given as @NAME, with their paths.
};

/// With this process's program and folder.
StoredCommand own_command(std::string job, std::vector<std::string> words);

std::string encode(const StoredCommand& command);
/// An empty text gives an empty command.
StoredCommand decode_command(const std::string& encoded);

}  // namespace understudy::engine
