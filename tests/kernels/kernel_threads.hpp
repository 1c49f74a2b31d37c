#pragma once

#include "kernels/threads.hpp"

namespace understudy::testing {

/// Sets the number of kernel threads until the end of its scope.
struct KernelThreads {
  explicit KernelThreads(unsigned count) { engine::set_kernel_threads(count); }
  KernelThreads(const KernelThreads&) = delete;
  KernelThreads& operator=(const KernelThreads&) = delete;
  ~KernelThreads() { engine::set_kernel_threads(1); }
};

}  // namespace understudy::testing
