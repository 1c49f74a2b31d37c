// How another process can start this program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace understudy::engine {

/// A program that runs in an interpreter sets this to its command, before it starts any thread.
inline std::vector<std::string>& interpreter_command() {
  static std::vector<std::string> words;
  return words;
}

/// The words before a subcommand.
inline std::vector<std::string> own_program() {
  if (!interpreter_command().empty()) return interpreter_command();
  std::error_code unknown;
  return {std::filesystem::read_symlink("/proc/self/exe", unknown)};
}

}  // namespace understudy::engine
