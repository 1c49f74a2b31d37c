#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cfenv>
#include <latch>
#include <random>
#include <stdexcept>
#include <thread>

#include "kernels/pull_layout.hpp"
#include "kernels/radix_sort.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "understudy/kernel.hpp"

namespace understudy::testing {
namespace {

struct Shape {
  std::size_t rows;
  std::size_t sources;
  std::size_t longest_row;
  bool skewed;
};

struct Matrix {
  Matrix(const Shape& shape, std::uint64_t seed) : uses(shape.sources) {
    std::mt19937_64 random(seed);
    const auto below = [&](std::size_t end) {
      for (int i = 0; shape.skewed && i < 4; ++i) end = 1 + random() % end;
      return static_cast<std::uint32_t>(random() % end);
    };
    for (std::size_t row = 0; row < shape.rows; ++row) {
      for (std::size_t left = below(shape.longest_row + 1); left != 0; --left) {
        sources.push_back(static_cast<std::uint32_t>(shape.sources - 1 - below(shape.sources)));
        ++uses[sources.back()];
      }
      offsets.push_back(sources.size());
    }
  }

  template <class T>
  std::vector<T> plain_sums(const std::vector<T>& values) const {
    std::vector<T> sums(offsets.size() - 1);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      for (auto i = offsets[row]; i < offsets[row + 1]; ++i) sums[row] += values[sources[i]];
    }
    return sums;
  }

  template <class T>
  std::vector<T> tuned_sums(const std::vector<T>& values) const {
    const engine::PullLayout layout({offsets, sources}, uses);
    std::vector<T> slotted(layout.slot_count());
    for (std::size_t i = 0; i < values.size(); ++i) slotted.at(layout.slots()[i]) = values[i];
    std::vector<T> sums(offsets.size() - 1, T{7});
    layout.sum<T>(slotted, sums);
    return sums;
  }

  std::vector<std::uint64_t> offsets{0};
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> uses;
};

template <class T>
std::vector<T> whole_numbers(std::size_t count) {
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(1 + random() % 50);
  return values;
}

// Their sum depends on the order of the additions.
std::vector<double> fractions(std::size_t count) {
  std::vector<double> values = whole_numbers<double>(count);
  for (double& value : values) value = std::exp(-value / 3);
  return values;
}

double sum_of(const std::vector<double>& values) {
  const View view(values.data(), values.size());
  return sum_over_indices(
      values.size(), UNDERSTUDY_KERNEL(std::size_t i) { return view[i]; });
}

BOOST_AUTO_TEST_CASE(pull_sums_equal_those_of_a_plain_loop) {
  for (const Shape& shape : {Shape{0, 0, 0, false}, Shape{5, 1, 0, false}, Shape{1, 1, 9, false},
                             Shape{300, 200, 600, true}, Shape{70'000, 65'535, 4, false},
                             Shape{9, 65'536, 200'000, false}, Shape{40'000, 131'071, 300, true},
                             Shape{40, 3'000'000, 3, false}, Shape{70'000, 3'000'000, 3, false},
                             Shape{50'000, 200'000, 9, false}, Shape{9'000, 400'000, 900, true}}) {
    BOOST_TEST_INFO_SCOPE(shape.rows << " rows, " << shape.sources << " sources");
    const Matrix matrix(shape, shape.rows);
    const auto check = [&](const auto& values) {
      BOOST_TEST((matrix.tuned_sums(values) == matrix.plain_sums(values)));
    };
    check(whole_numbers<double>(shape.sources));
    check(whole_numbers<float>(shape.sources));
    check(whole_numbers<std::int64_t>(shape.sources));
  }
}

// The rows are the sources from `first` to `end`, of `count`. The last ones are next to the first.
Matrix mesh_of(std::size_t count, std::size_t first, std::size_t end) {
  Matrix mesh({0, count, 0, false}, 1);
  for (std::size_t row = first; row < end; ++row) {
    for (const std::size_t source : {row - 500, row - 1, row + 1, (row + 500) % count}) {
      if (source >= count) continue;
      mesh.sources.push_back(static_cast<std::uint32_t>(source));
      ++mesh.uses[source];
    }
    mesh.offsets.push_back(mesh.sources.size());
  }
  return mesh;
}

BOOST_AUTO_TEST_CASE(values_may_be_overwritten_as_soon_as_their_tile_is_visited) {
  constexpr std::size_t kCount = 300'000;
  const std::vector<double> values = whole_numbers<double>(kCount);
  for (const auto& [first, end] :
       {std::pair<std::size_t, std::size_t>{0, kCount}, {500, 170'000}}) {
    const Matrix mesh = mesh_of(kCount, first, end);
    const engine::PullLayout layout({mesh.offsets, mesh.sources}, mesh.uses);
    BOOST_REQUIRE(layout.is_local());
    std::vector<double> slotted(layout.slot_count());
    for (std::size_t i = 0; i < kCount; ++i) slotted[layout.slots()[i]] = values[i];
    for (const unsigned count : {1, 3}) {
      const KernelThreads threads(count);
      std::vector<double> own(&values[first], values.data() + end);
      std::vector<double> scratch(own.size());
      layout.sum_by_tile<double>(slotted, {first, own}, scratch, [&](std::size_t row, auto sums) {
        std::ranges::copy(sums, &own[row]);
      });
      BOOST_TEST((own == mesh.plain_sums(values)),
                 "from " << first << " on " << count << " threads");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_mesh_is_summed_alike_whichever_values_are_left_unplaced) {
  constexpr std::size_t kCount = 200'000;
  const Matrix mesh = mesh_of(kCount, 0, kCount);
  const engine::PullLayout layout({mesh.offsets, mesh.sources}, mesh.uses);
  BOOST_REQUIRE(layout.is_local());
  const std::vector<double> values = whole_numbers<double>(kCount);
  using Range = std::pair<std::size_t, std::size_t>;
  for (const auto& [first, end] :
       {Range{0, kCount}, Range{7, 7}, Range{100, 200}, Range{65'534, 65'536},
        Range{65'535, 131'070}, Range{1, 150'000}}) {
    std::vector<double> slotted(layout.slot_count());
    for (std::size_t i = 0; i < kCount; ++i) {
      slotted[layout.slots()[i]] = first <= i && i < end ? NAN : values[i];
    }
    std::vector<double> sums(kCount, 7);
    layout.sum<double>(slotted, sums, {first, std::span(values).subspan(first, end - first)});
    BOOST_TEST((sums == mesh.plain_sums(values)), "from " << first << " to " << end);
  }
}

BOOST_AUTO_TEST_CASE(an_infinite_value_reaches_only_its_own_rows) {
  const Matrix matrix({500, 100, 20, false}, 1);
  std::vector<double> values = whole_numbers<double>(100);
  values.front() = INFINITY;
  BOOST_TEST(matrix.tuned_sums(values) == matrix.plain_sums(values));
}

BOOST_AUTO_TEST_CASE(sums_have_the_same_bits_with_any_number_of_threads) {
  const Matrix matrix({150'000, 200'000, 200, true}, 2);
  const std::vector<double> values = fractions(200'000);
  const std::vector<double> pulled = matrix.tuned_sums(values);
  const double total = sum_of(values);
  for (const unsigned count : {2, 3, 8}) {
    const KernelThreads threads(count);
    BOOST_TEST((matrix.tuned_sums(values) == pulled));
    BOOST_TEST(sum_of(values) == total);
  }
}

BOOST_AUTO_TEST_CASE(kernels_visit_each_index_once) {
  const KernelThreads threads(3);
  for (const std::int64_t count : {0, 1, 3, 4, 8191, 8192, 8193, 100'001}) {
    std::vector<int> visits(count);
    const View view(visits.data(), visits.size());
    for_each_index(
        count, UNDERSTUDY_KERNEL(std::int64_t i) { ++view[i]; });
    BOOST_TEST(std::ranges::count(visits, 1) == count);
    const auto sum = sum_over_indices(
        count, UNDERSTUDY_KERNEL(std::int64_t i) { return i + 1; });
    BOOST_TEST(sum == count * (count + 1) / 2);
  }
}

BOOST_AUTO_TEST_CASE(more_workers_than_threads_may_run_kernels_at_once) {
  const std::vector<double> values = fractions(100'000);
  const double expected = sum_of(values);
  const KernelThreads threads(2);
  std::vector<int> right(5);
  std::vector<std::jthread> workers(right.size());
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    workers[worker] = std::jthread([&, worker] {
      for (int i = 0; i < 50; ++i) right[worker] += sum_of(values) == expected ? 1 : 0;
    });
  }
  workers.clear();
  BOOST_TEST(right == std::vector<int>(5, 50));
}

BOOST_AUTO_TEST_CASE(one_thread_means_the_callers_own_and_two_run_tasks_at_once) {
  detail::parallel_for(3, [caller = std::this_thread::get_id()](std::size_t /*task*/) {
    BOOST_TEST(std::this_thread::get_id() == caller);
  });
  const KernelThreads threads(2);
  std::latch both(2);
  detail::parallel_for(2, [&](std::size_t /*task*/) { both.arrive_and_wait(); });
}

BOOST_AUTO_TEST_CASE(an_exception_in_a_task_reaches_the_caller) {
  const KernelThreads threads(3);
  const auto task = [](std::size_t index) {
    if (index == 77) throw std::length_error("77");
  };
  BOOST_CHECK_THROW(detail::parallel_for(100, task), std::length_error);
}

BOOST_AUTO_TEST_CASE(loops_may_nest_and_each_task_runs_once) {
  const KernelThreads threads(4);
  std::vector<int> calls(std::size_t{700} * 90);
  detail::parallel_for(700, [&](std::size_t outer) {
    detail::parallel_for(90, [&](std::size_t inner) { ++calls[outer * 90 + inner]; });
  });
  BOOST_TEST(std::ranges::count(calls, 1) == std::ssize(calls));
}

BOOST_AUTO_TEST_CASE(a_helper_rounds_as_its_caller_does) {
  const KernelThreads threads(2);
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    std::latch both(2);
    std::vector<int> found(2, -1);
    detail::parallel_for(2, [&](std::size_t task) {
      both.arrive_and_wait();
      found[task] = std::fegetround();
    });
    BOOST_TEST(found == std::vector<int>(2, mode));
  }
}

BOOST_AUTO_TEST_CASE(radix_sort_sorts_keys_of_any_width) {
  std::mt19937_64 random(3);
  for (unsigned bits = 1; bits <= 32; ++bits) {
    for (const std::size_t count : {0, 127, 128, 5000}) {
      std::vector<std::uint32_t> keys(count);
      for (auto& key : keys) key = static_cast<std::uint32_t>(random() >> (64 - bits));
      std::vector<std::uint32_t> expected = keys;
      std::ranges::sort(expected);
      std::vector<std::uint32_t> spare(count + 3);
      BOOST_TEST(
          std::ranges::equal(engine::radix_sort<std::uint32_t>(keys, spare, bits), expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(an_array_starts_as_zero_and_keeps_its_values_as_it_shrinks) {
  for (const std::size_t size : {10, 600'000, 3'000'000}) {
    detail::Array<int> array(size);
    BOOST_TEST(std::ranges::count(array, 0) == std::ssize(array));
    std::ranges::fill(array, 5);
    array.shrink(size / 3);
    BOOST_TEST(std::ranges::count(array, 5) == static_cast<std::ptrdiff_t>(size / 3));
  }
}

}  // namespace
}  // namespace understudy::testing
