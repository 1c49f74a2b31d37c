// The threads that run kernels. All workers of a process share them.
#pragma once

namespace understudy::engine {

/// Sets how many threads compute at once in this process. Call it while no kernel runs. With 1,
/// the default, a kernel runs on its worker's own thread and no other thread is ever started.
void set_kernel_threads(unsigned count);

unsigned kernel_threads();

}  // namespace understudy::engine
