#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  Reading(input, engine::Format::kDimacs, "c note\np sp 4 3\na 1 2 5\nn 1 s\na 2 3 1\na 4 1 0.5\n")
      .check_graph();
}
