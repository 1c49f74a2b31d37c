// Reads process and cgroup information from /proc and /sys.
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

inline std::uint64_t resident_bytes() {
  return read_kernel_figure("/proc/self/status", "VmRSS:").value_or(0) * 1024;
}

/// Resident memory without mapped files, such as the input and the program.
inline std::uint64_t unmapped_bytes() {
  return 1024 * (read_kernel_figure("/proc/self/status", "RssAnon:").value_or(0) +
                 read_kernel_figure("/proc/self/status", "RssShmem:").value_or(0));
}

struct Cgroup {
  std::string name;  ///< Such as "/slurm/job_7".
  std::filesystem::path folder;
};

/// The cgroups (v1 or v2) that may limit this process through a controller such as "cpu": its own
/// and all ancestors, from the top down. In a container only the top one may exist. `root` is the
/// folder that holds proc/ and sys/.
std::vector<Cgroup> cgroups_of(std::string_view controller,
                               const std::filesystem::path& root = "/");

}  // namespace understudy::engine
