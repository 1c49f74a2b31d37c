#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  Reading(input, engine::Format::kMetis, "% note\n4 2 011\n7 2 5 4 6\n7 1 5\n7\n7 1 6\n")
      .check_graph();
}
