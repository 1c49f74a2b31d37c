#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  Reading(input, engine::Format::kDelimited, "Title\n\nkind;x;y\na;1,5;2\n\"b\";3;4\n")
      .check_table();
}
