#include "tests/fuzz/fuzzing.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  understudy::testing::fuzz({data, size});
  return 0;
}
