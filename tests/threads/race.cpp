// A kernel with a race, which ThreadSanitizer must report.

#include "understudy/detail/parallel.hpp"

int main() {
  static int shared = 0;
  understudy::detail::parallel_for(2, [](std::size_t /*index*/) { ++shared; });
  return shared == 0 ? 1 : 0;
}
