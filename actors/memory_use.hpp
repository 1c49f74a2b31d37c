// How much memory this process uses, and how much the host has left.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace understudy::engine {

/// The number after `key` in a file of /proc that has one key and number a line.
std::optional<std::uint64_t> read_kernel_figure(const char* file, std::string_view key);

inline std::uint64_t resident_bytes() {
  return read_kernel_figure("/proc/self/status", "VmRSS:").value_or(0) * 1024;
}

/// The same without mapped files, such as the input and the program.
inline std::uint64_t unmapped_bytes() {
  return 1024 * (read_kernel_figure("/proc/self/status", "RssAnon:").value_or(0) +
                 read_kernel_figure("/proc/self/status", "RssShmem:").value_or(0));
}

/// Nothing where the kernel does not say.
inline std::optional<std::uint64_t> available_bytes() {
  const auto kibibytes = read_kernel_figure("/proc/meminfo", "MemAvailable:");
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

}  // namespace understudy::engine
