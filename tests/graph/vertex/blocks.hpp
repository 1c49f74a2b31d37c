// Counts the basic blocks that code compiled with -fsanitize-coverage=trace-pc runs.
#pragma once

#include <cstdint>

namespace understudy::testing {

/// How many the calling thread has run.
std::int64_t blocks_run();

}  // namespace understudy::testing
