// The kernel threads, for the fuzz targets: without any, an input takes the same path each time.

#include "understudy/detail/parallel.hpp"

void understudy::detail::run_tasks(std::size_t count, void (*task)(const void*, std::size_t),
                                   const void* context) {
  for (std::size_t index = 0; index < count; ++index) task(context, index);
}
