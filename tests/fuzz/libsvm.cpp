#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  Reading(input, engine::Format::kLibsvm, "+1 1:0.5 3:2\n-1\n-1 qid:4 2:7 # note\n").check_table();
}
