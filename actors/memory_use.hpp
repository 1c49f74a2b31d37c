// How much memory this process uses.
#pragma once

#include <cstdint>

#include "messages/kernel_files.hpp"

namespace understudy::engine {

inline std::uint64_t resident_bytes() {
  return read_kernel_figure("/proc/self/status", "VmRSS:").value_or(0) * 1024;
}

/// The same without mapped files, such as the input and the program.
inline std::uint64_t unmapped_bytes() {
  return 1024 * (read_kernel_figure("/proc/self/status", "RssAnon:").value_or(0) +
                 read_kernel_figure("/proc/self/status", "RssShmem:").value_or(0));
}

}  // namespace understudy::engine
