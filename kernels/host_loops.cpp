#include "understudy/host_loops.hpp"

#include "kernels/threads.hpp"

unsigned understudy::host_threads() { return engine::kernel_threads(); }
