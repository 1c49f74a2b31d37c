// Unlike other tests this one is optimised, since only then are its loops vectorised.
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/kernels/vector_levels.hpp"
#include "understudy/stencil.hpp"

namespace understudy::testing {
namespace {

// A fused multiply-add, or another order of the additions, would change the last bits with these.
std::vector<double> inexact_numbers(std::size_t count) {
  std::mt19937 random(count);
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

// The product passes through memory, where no compiler can fuse it with an addition.
double rounded_product(double a, double b) {
  const volatile double product = a * b;
  return product;
}

BOOST_AUTO_TEST_CASE(every_instruction_set_gives_the_bits_of_the_documented_order) {
  for (const std::uint32_t count : {0, 3, 255, 256, 261, 8192}) {
    const std::vector<double> x = inexact_numbers(count);
    std::vector<double> expected(count);
    for (std::size_t at = 0; at < count; ++at) {
      expected[at] = x[at] > 0 ? rounded_product(x[at], x[at]) + 1 / x[at] : x[at];
    }
    const double sum = sum_terms(count, [&](std::size_t at) { return expected[at]; });
    at_each_vector_level([&] {
      std::vector<double> y(count);
      const auto term = [in = x.data(), out = y.data()](std::uint32_t at) {
        return out[at] = in[at] > 0 ? in[at] * in[at] + 1 / in[at] : in[at];
      };
      for_each_index(count, term);
      BOOST_TEST((y == expected));
      BOOST_TEST(sum_over_indices(count, term) == sum);
      const SumPair both = sum_over_indices(count, [=](std::uint32_t at) {
        return SumPair{1, term(at)};
      });
      BOOST_TEST((both.first == count && both.second == sum));
    });
  }
}

BOOST_AUTO_TEST_CASE(every_instruction_set_sweeps_a_stencil_to_the_same_bits) {
  constexpr std::size_t kColumns = 53;
  const std::vector<double> start = inexact_numbers(70 * kColumns);
  std::vector<double> expected = start;
  for (std::size_t at = kColumns; at + kColumns < start.size(); ++at) {
    if ((at + 1) % kColumns < 2) continue;
    expected[at] = rounded_product(start[at - kColumns], start[at + 1]) + start[at - 1] -
                   rounded_product(start[at], start[at + kColumns]);
  }
  at_each_vector_level([&] {
    Array<double> grid(start);
    apply_stencil(grid, kColumns, [](Neighbours<double> cell) {
      return cell.above * cell.right + cell.left - cell.centre * cell.below;
    });
    BOOST_TEST(std::ranges::equal(grid, expected));
  });
}

}  // namespace
}  // namespace understudy::testing
