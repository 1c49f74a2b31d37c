#include "tests/graph/vertex/blocks.hpp"

namespace {
thread_local std::int64_t blocks = 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): the compiler chooses the name.
extern "C" void __sanitizer_cov_trace_pc() { ++blocks; }

std::int64_t understudy::testing::blocks_run() { return blocks; }
