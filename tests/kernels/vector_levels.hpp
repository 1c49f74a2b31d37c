#pragma once

#include <boost/test/unit_test.hpp>

#include "understudy/detail/vector_level.hpp"

namespace understudy::testing {

/// Calls `check` with each instruction set that this processor has, the widest last.
template <class Check>
void at_each_vector_level(const Check& check) {
  const auto widest = static_cast<int>(detail::vector_level);
  for (int level = 0; level <= widest; ++level) {
    BOOST_TEST_INFO_SCOPE("vector level " << level);
    detail::vector_level = static_cast<detail::VectorLevel>(level);
    check();
  }
}

}  // namespace understudy::testing
