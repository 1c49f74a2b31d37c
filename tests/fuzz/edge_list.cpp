#include "tests/fuzz/readers.hpp"

void understudy::testing::fuzz(std::string_view input) {
  Reading(input, engine::Format::kDelimited,
          "# "
          "note\nfrom,to,weight\n1,2,0.5\n20,3,1\n3,1,2\n4,5,6\n100000000000,7,1\n8,9,10\n11,12,"
          "13\n14,15,16\n17,18,19\n20,21,22\n")
      .check_graph();
  Reading(input, engine::Format::kAdjacency, "1: 2, 3\n2 3 4\n5\n6: [7, 8]\n").check_graph();
}
