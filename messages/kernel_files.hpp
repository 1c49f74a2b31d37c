// Reading what Linux says of a process in /proc and /sys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

/// The number after `key` in a file that has one key and number a line.
std::optional<std::uint64_t> read_kernel_figure(const std::filesystem::path& file,
                                                std::string_view key);

/// The number with which a file begins. Nothing for "max" or a missing file.
std::optional<std::uint64_t> read_kernel_figure(const std::filesystem::path& file);

/// Whether the thread with this folder in /proc is running or waits for a processor.
bool is_runnable(const std::filesystem::path& thread);

struct Cgroup {
  std::string name;  ///< Such as "/slurm/job_7".
  std::filesystem::path folder;
};

/// The groups that may bind this process with a controller such as "cpu", in either version of
/// cgroups: its own and all above it, from the top down. In a container only the top one may exist.
/// `root` is the folder that holds proc/ and sys/.
std::vector<Cgroup> cgroups_of(std::string_view controller,
                               const std::filesystem::path& root = "/");

}  // namespace understudy::engine
