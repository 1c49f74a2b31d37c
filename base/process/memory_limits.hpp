// The limits on physical memory, at which the kernel kills a process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace understudy::engine {

struct MemoryLimit {
  std::string name;  ///< For a message, such as "the memory limit of 512 MB on cgroup /job".
  std::uint64_t bytes = 0;
  std::uint64_t available_bytes = 0;  ///< Page cache that can be reclaimed is available.
  std::uint64_t times_reached = 0;    ///< As a cgroup counts them.
};

/// The host's memory, and then the lower limits of this process's cgroups, from the top down.
/// `root` is the folder that holds proc/ and sys/.
std::vector<MemoryLimit> memory_limits(const std::filesystem::path& root = "/");

/// Tells a kill for lack of memory from any other SIGKILL.
class OomWatch {
 public:
  explicit OomWatch(std::filesystem::path root = "/");

  /// If the kernel has killed a process in this cgroup since construction, the cause, such as "the
  /// host ran out of memory".
  std::optional<std::string> cause_of_kill() const;

 private:
  std::filesystem::path root_;
  std::optional<std::uint64_t> kills_;
  std::vector<MemoryLimit> limits_;
};

}  // namespace understudy::engine
