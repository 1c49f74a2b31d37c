#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "kernels/centre_screen.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/kernels/vector_levels.hpp"
#include "understudy/clustering.hpp"
#include "understudy/fitting.hpp"
#include "understudy/sort.hpp"
#include "understudy/stencil.hpp"

namespace understudy::testing {
namespace {

using Numbers = std::vector<double>;

template <class T>
View<T> view(std::vector<T>& values) {
  return {values.data(), values.size()};
}

Numbers normals(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Numbers values(count);
  for (double& value : values) value = std::normal_distribution<>()(random);
  return values;
}

struct Assignment {
  Assignment(const Numbers& points, const Numbers& centres, std::size_t columns)
      : nearest(points.size() / columns), distance(nearest.size()) {
    totals = assign_to_centres({points.data(), points.size()}, centres, columns, view(nearest),
                               view(distance));
  }
  bool operator==(const Assignment&) const = default;

  std::vector<std::int32_t> nearest;
  Numbers distance;
  Numbers totals;
};

// Against a comparison with every centre, and with the same bits on every instruction set.
void check_assignment(const Numbers& points, const Numbers& centres, std::size_t columns) {
  const Assignment found(points, centres, columns);
  Numbers totals(found.totals.size());
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < found.nearest.size(); ++row) {
    Numbers distances;
    for (std::size_t at = 0; at < centres.size(); at += columns) {
      distances.push_back(engine::squared_distance(&points[row * columns], &centres[at], columns));
    }
    const auto best = std::ranges::min_element(distances) - distances.begin();
    wrong += found.nearest[row] != best || found.distance[row] != distances[best] ? 1 : 0;
    for (std::size_t at = 0; at < columns; ++at) {
      const double value = points[row * columns + at];
      totals[best * (columns + 1) + at] += value;
      totals.back() += std::pow(value - centres[best * columns + at], 2);
    }
    totals[best * (columns + 1) + columns] += 1;
  }
  for (std::size_t at = 0; at < totals.size(); ++at) {
    wrong += std::abs(found.totals[at] - totals[at]) > 1e-9 * std::abs(totals[at]) ? 1 : 0;
  }
  BOOST_TEST(wrong == 0);
  const KernelThreads threads(3);
  at_each_vector_level([&] { BOOST_TEST((Assignment(points, centres, columns) == found)); });
}

BOOST_AUTO_TEST_SUITE(numeric)

BOOST_AUTO_TEST_CASE(an_array_is_aligned_and_keeps_its_values_when_resized) {
  Array<std::int16_t> array(1);
  array.write()[0] = 7;
  for (const std::size_t size : {3, 1000, 1'000'000, 2}) {
    array.resize(size);
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(array.data()) % 64 == 0);
    BOOST_TEST(array.read().size() == size);
    BOOST_TEST(array[0] == 7);
    BOOST_TEST(std::accumulate(array.begin(), array.end(), 0) == 7);
  }
  BOOST_CHECK_THROW(array.resize(SIZE_MAX / 2 + 2), std::bad_alloc);
}

BOOST_AUTO_TEST_CASE(reduce_scan_and_sort_agree_with_the_standard_library) {
  const KernelThreads threads(3);
  using Pair = std::array<std::uint64_t, 2>;
  // Composing maps x -> a x + b is associative, and depends on the order.
  const auto compose = [](Pair f, Pair g) { return Pair{f[0] * g[0], f[1] * g[0] + g[1]}; };
  for (const std::size_t size : {0, 1, 8192, 8193, 40'001}) {
    std::mt19937_64 random(size);
    std::vector<Pair> pairs(size);
    for (Pair& pair : pairs) pair = {random() | 1, random()};
    BOOST_TEST((reduce_over_indices(size, Pair{1, 0}, compose, [&](std::size_t at) {
                  return pairs[at];
                }) == std::accumulate(pairs.begin(), pairs.end(), Pair{1, 0}, compose)));

    std::vector<std::uint64_t> counts(size);
    for (std::uint64_t& count : counts) count = random() % 100;
    std::vector<std::uint64_t> starts(size);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), std::uint64_t{0});
    const std::uint64_t total = std::reduce(counts.begin(), counts.end());
    BOOST_TEST(exclusive_scan(view(counts)) == total);
    BOOST_TEST((counts == starts));

    const auto key = [](const Pair& pair) { return pair[1] % 50; };
    std::vector<Pair> sorted = pairs;
    std::stable_sort(sorted.begin(), sorted.end(), [&](auto a, auto b) { return key(a) < key(b); });
    sort_by_key(view(pairs), key);
    BOOST_TEST((pairs == sorted));
  }
}

BOOST_AUTO_TEST_CASE(sums_have_the_same_bits_with_any_number_of_threads) {
  const Numbers values = normals(50'000, 1);
  const auto compute = [&](unsigned count) {
    const KernelThreads threads(count);
    Numbers sums = sum_arrays(values.size(), 3,
                              [&](std::size_t at, View<double> to) { to[at % 3] += values[at]; });
    Numbers scanned = values;
    sums.push_back(exclusive_scan(view(scanned)));
    sums.push_back(reduce_over_indices(values.size(), 0.0, std::plus(),
                                       [&](std::size_t at) { return values[at]; }));
    return sums;
  };
  const Numbers sums = compute(1);
  BOOST_TEST(compute(4) == sums);
  BOOST_TEST(std::abs(sums[0] + sums[1] + sums[2] - std::reduce(values.begin(), values.end())) <
             1e-9);
}

BOOST_AUTO_TEST_CASE(a_stencil_sees_only_the_values_from_before_the_sweep) {
  const KernelThreads threads(3);
  for (const auto& [rows, columns] : {std::pair(2, 5),
                                      {3, 3},
                                      {4, 2},
                                      {131, 301},
                                      {10, 9},
                                      {11, 10},
                                      {19, 11},
                                      {9, 18},
                                      {27, 19}}) {
    const Numbers old = normals(rows * columns, 2);
    Numbers expected = old;
    for (int at = columns; at < (rows - 1) * columns; ++at) {
      if (at % columns == 0 || at % columns == columns - 1) continue;
      expected[at] = old[at] + 2 * old[at - columns] + 3 * old[at + columns] + 4 * old[at - 1] +
                     5 * old[at + 1];
    }
    Array<double> grid(old);
    apply_stencil(grid, columns, [](Neighbours<double> cell) {
      return cell.centre + 2 * cell.above + 3 * cell.below + 4 * cell.left + 5 * cell.right;
    });
    BOOST_TEST(std::ranges::equal(grid, expected));
  }
}

BOOST_AUTO_TEST_CASE(a_stencils_cells_need_no_default_constructor) {
  struct Cell {
    explicit Cell(int its_value) : value(its_value) {}
    int value;
  };
  const std::vector<Cell> ones(9, Cell(1));
  Array<Cell> grid(ones);
  apply_stencil(grid, 3, [](Neighbours<Cell> at) { return Cell(at.above.value + at.left.value); });
  BOOST_TEST(grid.read()[4].value == 2);
}

BOOST_AUTO_TEST_CASE(the_nearest_centre_is_exact_for_any_shape) {
  for (const std::size_t columns : {1, 7, 8, 35}) {
    for (const std::size_t count : {1, 3, 17, 48, 70}) {
      check_assignment(normals(703 * columns, count), normals(count * columns, 99), columns);
    }
  }
  check_assignment({}, {1, 2}, 2);
}

BOOST_AUTO_TEST_CASE(the_nearest_centre_is_exact_where_floats_cannot_tell) {
  constexpr std::size_t kColumns = 9;
  for (const auto& [scale, offset] :
       {std::pair(1.0, 0.0), {1.0, 1e12}, {1e-25, 0.0}, {1e14, 0.0}, {1e100, 0.0}}) {
    Numbers points = normals(601 * kColumns, 3);
    Numbers centres = normals(20 * kColumns, 4);
    // Each centre of the second half is a twin of one in the first, or differs in its eighth digit.
    for (std::size_t at = 0; at < 10 * kColumns; ++at) {
      centres[10 * kColumns + at] = centres[at] + (at < kColumns ? 0 : 3e-8 * points[at]);
    }
    for (double& value : points) value = value * scale + offset;
    for (double& value : centres) value = value * scale + offset;
    check_assignment(points, centres, kColumns);
  }
}

BOOST_AUTO_TEST_CASE(chosen_centres_are_distinct_points_of_some_weight) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Numbers centres =
        choose_centres(Numbers{1, 1, 50, 2, 9}, Numbers{5, 1, 0, 1, 2}, 3, RandomStream(seed)(0));
    std::ranges::sort(centres);
    BOOST_TEST(centres == (Numbers{1, 2, 9}));
  }
}

BOOST_AUTO_TEST_CASE(the_logistic_loss_agrees_with_the_c_library) {
  double worst = 0;
  for (int step = -7000; step <= 7000; ++step) {
    const double margin = step * std::abs(step) * 1.4e-5;
    const Loss loss = logistic_loss(margin);
    worst = std::max({worst, std::abs(loss.value / std::log1p(std::exp(-margin)) - 1),
                      std::abs(loss.slope * (1 + std::exp(margin)) + 1)});
  }
  BOOST_TEST(worst < 2e-15);
  BOOST_TEST(logistic_loss(1e300).value == 0);
  BOOST_TEST(logistic_loss(-1e300).value == 1e300);
}

BOOST_AUTO_TEST_CASE(the_softmax_agrees_with_the_c_library) {
  for (const std::size_t count : {2, 3, 40, 1000}) {
    const Numbers scores = normals(count, count);
    Numbers probabilities = scores;
    const double loss = softmax_loss(probabilities.data(), count, 1);
    double sum = 0;
    for (const double score : scores) sum += std::exp(score);
    BOOST_TEST(std::abs(loss / (std::log(sum) - scores[1]) - 1) < 1e-14);
    BOOST_TEST(std::abs(probabilities[0] * sum / std::exp(scores[0]) - 1) < 1e-14);
  }
  Numbers far{-1e300, 1e300, 0};
  BOOST_TEST(softmax_loss(far.data(), 3, 2) == 1e300);
  BOOST_TEST(far == (Numbers{0, 1, 0}));
}

BOOST_AUTO_TEST_CASE(the_minimizer_ends_soon_though_rounding_hides_the_last_gains) {
  const Numbers noise = normals(1000, 5);
  for (const double tolerance : {1e-10, 0.0}) {
    Minimizer search(50);
    std::size_t evaluations = 0;
    double steepest = 1;
    for (bool more = true; more && evaluations < 200; ++evaluations) {
      double value = 1 + 1e-12 * noise[evaluations];
      Numbers gradient;
      steepest = 0;
      for (const double x : search.point()) {
        const double curvature = 1 + 0.1 * static_cast<double>(gradient.size());
        value += curvature * (x - 0.3) * (x - 0.3) / 2;
        gradient.push_back(curvature * (x - 0.3) + 1e-17 * noise[evaluations + gradient.size()]);
        steepest = std::max(steepest, std::abs(gradient.back()));
      }
      more = search.advance(value, gradient, tolerance);
    }
    BOOST_TEST(evaluations < 100);
    BOOST_TEST(steepest <= 1e-10);
  }
}

BOOST_AUTO_TEST_CASE(the_minimizer_follows_a_curved_valley_to_its_end) {
  Minimizer search(2);
  int evaluations = 0;
  for (bool more = true; more && evaluations < 200; ++evaluations) {
    const double x = search.point()[0];
    const double gap = search.point()[1] - x * x;
    more = search.advance((1 - x) * (1 - x) + 100 * gap * gap,
                          Numbers{2 * (x - 1) - 400 * x * gap, 200 * gap}, 1e-10);
  }
  BOOST_TEST(evaluations < 200);
  BOOST_TEST(std::hypot(search.best()[0] - 1, search.best()[1] - 1) < 1e-8);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
