// The threads that run kernels. All workers of a process share them.
#pragma once

#include <memory>

namespace understudy::engine {

/// Sets how many threads compute at once in this process. Call it while no kernel runs. With 1,
/// the default, a kernel runs on its worker's own thread and no other thread is ever started.
void set_kernel_threads(unsigned count);

/// For runs in one process that may overlap: sets the count unless another run's is in force, and
/// keeps it until every result of this call has been dropped.
std::shared_ptr<const void> share_kernel_threads(unsigned count);

unsigned kernel_threads();

}  // namespace understudy::engine
