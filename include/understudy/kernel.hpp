// Kernels: the loops of a job, written as lambdas. They run on all of the process's threads or, in
// a superstep of a job that is built for devices, on the worker's GPU. Each kind of device adds
// numbers up in an order of its own.
#pragma once

#include <cmath>  // Its functions are the ones that a kernel may call.
#include <cstddef>
#include <type_traits>
#include <vector>

#include "understudy/detail/parallel.hpp"
#include "understudy/detail/vector_level.hpp"
#include "understudy/view.hpp"

#ifdef UNDERSTUDY_DEVICE_CODE
#include "understudy/detail/device_folds.hpp"
#endif

/// Opens a kernel: `UNDERSTUDY_KERNEL(Vertex v) { twice[v] = 2 * once[v]; }`.
///
/// A kernel gets a copy of each local variable that it names, and reaches arrays through views. It
/// must not name a member of the job, which would capture `this`: copy the member to a local first.
/// Its calls run at once and in any order, so each writes only to its own element.
#define UNDERSTUDY_KERNEL [=] UNDERSTUDY_HOST_DEVICE

namespace understudy {

/// What a kernel returns to add to two sums in one pass.
///
///     const auto [mass, moment] = sum_over_indices(n, UNDERSTUDY_KERNEL(int i) {
///       return SumPair{m[i], m[i] * x[i]};
///     });
struct SumPair {
  UNDERSTUDY_HOST_DEVICE SumPair operator+() const { return *this; }
  UNDERSTUDY_HOST_DEVICE SumPair operator+(SumPair other) const {
    return {first + other.first, second + other.second};
  }
  UNDERSTUDY_HOST_DEVICE void operator+=(SumPair other) { *this = *this + other; }

  double first;
  double second;
};

namespace detail {

// These two fix the order of every sum, and so its last bits.
inline constexpr std::size_t kKernelChunk = 8192;
inline constexpr std::size_t kSumLanes = 4;

// Calls `visit(index)` for the indices from `begin` to `end`. No call may depend on another's
// stores. A counter of the kernel's own type lets the compiler see which elements are consecutive.
template <class Index, class Visit>
void visit_indices(std::size_t begin, std::size_t end, const Visit& visit) {
  const auto last = static_cast<Index>(end);
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
  for (auto index = static_cast<Index>(begin); index < last; ++index) visit(index);
}

// Adds in the order of `sum_terms`. The terms of a run are computed first, in a loop without a sum,
// which the compiler can vectorise.
template <class Total, class Index, class Kernel>
Total sum_chunk(std::size_t begin, std::size_t end, const Kernel& kernel) {
  constexpr std::size_t kRun = 64 * kSumLanes;
  Total total{};
  run_vectorised([&] {
    const Kernel own = kernel;  // So that no store can change its captures.
    Total lanes[kSumLanes] = {};
    Total terms[kRun];
    std::size_t count = 0;
    for (std::size_t first = begin; first < end; first += count) {
      count = end - first < kRun ? end - first : kRun;
      visit_indices<Index>(first, first + count, [&](Index index) {
        terms[static_cast<std::size_t>(index) - first] = own(index);
      });
      for (std::size_t at = 0; at + kSumLanes <= count; at += kSumLanes) {
        for (std::size_t lane = 0; lane < kSumLanes; ++lane) lanes[lane] += terms[at + lane];
      }
    }
    for (const Total& lane : lanes) total += lane;
    for (std::size_t at = count - count % kSumLanes; at < count; ++at) total += terms[at];
  });
  return total;
}

template <class Total>
Total add_in_order(const std::vector<Total>& parts) {
  Total total{};
  for (const Total& part : parts) total += part;
  return total;
}

// Calls `add(begin, end, sums)` for runs of indices, each with `width` zeros of its own, and adds
// those up. Where an index adds to only one of many `groups` of sums, the runs are longer, so that
// their sums stay small beside the data.
template <class Add>
std::vector<double> sum_array_chunks(std::size_t count, std::size_t width, std::size_t groups,
                                     const Add& add) {
  constexpr std::size_t kMostChunks = 128;
  constexpr std::size_t kPadding = 8;  // Keeps two threads off one cache line.
  const std::size_t chunk = 512 + 16 * groups + count / kMostChunks;
  std::vector<std::vector<double>> parts(chunk_count(count, chunk));
  parallel_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
    parts[begin / chunk].resize(width + kPadding);
    add(begin, end, parts[begin / chunk].data());
  });
  std::vector<double> sums(width);
  for (const std::vector<double>& part : parts) {
    for (std::size_t at = 0; at < width; ++at) sums[at] += part[at];
  }
  return sums;
}

}  // namespace detail

/// Calls `kernel(index)` for each index from 0 to `count - 1`.
template <class Index, class Kernel>
void for_each_index(Index count, const Kernel& kernel) {
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) {
    return detail::launch(count, detail::Indexed<Index, Kernel>{kernel});
  }
#endif
  detail::parallel_chunks(count, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    detail::run_vectorised([&] { detail::visit_indices<Index>(begin, end, Kernel(kernel)); });
  });
}

/// Does the same, and adds up what the calls return. The order of the additions depends on `count`
/// alone, so the sum has the same bits with any number of threads and on any processor.
template <class Index, class Kernel>
auto sum_over_indices(Index count, const Kernel& kernel) {
  using Total = decltype(+kernel(count));
  static_assert(std::is_arithmetic_v<Total> || std::is_same_v<Total, SumPair>,
                "the kernel of a sum returns a number, or a SumPair");
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) {
    return detail::fold_on_device(detail::Order::kAny, count, Total{}, detail::Add{},
                                  detail::Indexed<Index, Kernel>{kernel});
  }
#endif
  std::vector<Total> parts(detail::chunk_count(count, detail::kKernelChunk));
  detail::parallel_chunks(count, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    parts[begin / detail::kKernelChunk] = detail::sum_chunk<Total, Index>(begin, end, kernel);
  });
  return detail::add_in_order(parts);
}

/// Folds what the calls return with `combine(a, b)`, a kernel that is associative and leaves its
/// other operand alone when given `identity`. Values are combined in the order of their indices, in
/// groups that depend on `count` alone.
template <class Index, class T, class Combine, class Kernel>
T reduce_over_indices(Index count, T identity, const Combine& combine, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<T>, "a kernel reduces trivially copyable values");
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) {
    return detail::fold_on_device(detail::Order::kOfIndices, count, identity, combine,
                                  detail::Indexed<Index, Kernel>{kernel});
  }
#endif
  struct Part {  // A vector of bools could not be written by several threads.
    T value;
  };
  std::vector<Part> parts(detail::chunk_count(count, detail::kKernelChunk), Part{identity});
  detail::parallel_chunks(count, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    detail::run_vectorised([&] {
      T part = identity;
      for (std::size_t index = begin; index < end; ++index)
        part = combine(part, kernel(static_cast<Index>(index)));
      parts[begin / detail::kKernelChunk].value = part;
    });
  });
  T total = identity;
  for (const Part& part : parts) total = combine(total, part.value);
  return total;
}

/// Many sums in one pass, such as a gradient or a histogram: `kernel(index, View<double> sums)`
/// adds to any of `width` sums. The order of the additions depends on `count` alone.
template <class Index, class Kernel>
std::vector<double> sum_arrays(Index count, std::size_t width, const Kernel& kernel) {
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) {
    return detail::sum_arrays_on_device<Index>(count, width, kernel);
  }
#endif
  return detail::sum_array_chunks(count, width, 1,
                                  [&](std::size_t begin, std::size_t end, double* sums) {
                                    detail::run_vectorised([&] {
                                      const Kernel own = kernel;
                                      for (std::size_t index = begin; index < end; ++index)
                                        own(static_cast<Index>(index), View<double>(sums, width));
                                    });
                                  });
}

/// For use within a kernel: `term(0) + ... + term(count - 1)`, in fixed lanes that can be
/// vectorised.
template <class Term>
UNDERSTUDY_HOST_DEVICE double sum_terms(std::size_t count, const Term term) {
  double lanes[detail::kSumLanes] = {};
  std::size_t at = 0;
  for (; count - at >= detail::kSumLanes; at += detail::kSumLanes) {
    for (std::size_t lane = 0; lane < detail::kSumLanes; ++lane) lanes[lane] += term(at + lane);
  }
  double total = 0;
  for (const double lane : lanes) total += lane;
  for (; at < count; ++at) total += term(at);
  return total;
}

}  // namespace understudy
