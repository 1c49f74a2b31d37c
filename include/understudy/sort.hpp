// Kernels that put an array in order: a scan and a sort.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"
#include "understudy/kernel.hpp"

#ifdef UNDERSTUDY_DEVICE_CODE
#include "understudy/detail/device_sort.hpp"
#endif

namespace understudy {

/// Replaces each value by the sum of those before it, and returns the sum of all. The order of the
/// additions depends on the size alone.
template <class T>
T exclusive_scan(View<T> values) {
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) return detail::scan_on_device(values);
#endif
  std::vector<T> starts(detail::chunk_count(values.size(), detail::kKernelChunk));
  detail::parallel_chunks(values.size(), detail::kKernelChunk,
                          [&](std::size_t begin, std::size_t end) {
                            T sum{};
                            for (std::size_t at = begin; at < end; ++at)
                              sum += std::exchange(values[at], sum);
                            starts[begin / detail::kKernelChunk] = sum;
                          });
  T total{};
  for (T& start : starts) total += std::exchange(start, total);
  detail::parallel_chunks(values.size(), detail::kKernelChunk,
                          [&](std::size_t begin, std::size_t end) {
                            const T start = starts[begin / detail::kKernelChunk];
                            for (std::size_t at = begin; at < end; ++at) values[at] += start;
                          });
  return total;
}

/// Sorts `values` by the kernel `key(value)`, whose results `<` must order: so none may be NaN.
/// Values with equal keys keep their order.
template <class T, class Key>
void sort_by_key(View<T> values, const Key& key) {
  const std::size_t size = values.size();
  if (size == 0) return;
#ifdef UNDERSTUDY_DEVICE_CODE
  if (detail::current_device != nullptr) return detail::sort_on_device(values, key);
#endif
  const auto before = [&](const T& a, const T& b) { return key(a) < key(b); };
  detail::Array<T> spare(size > detail::kKernelChunk ? size : 0);
  T* from = &values[0];
  T* to = spare.data();
  detail::parallel_chunks(size, detail::kKernelChunk, [&](std::size_t begin, std::size_t end) {
    std::stable_sort(from + begin, from + end, before);
  });
  for (std::size_t run = detail::kKernelChunk; run < size; run *= 2, std::swap(from, to)) {
    detail::parallel_chunks(size, 2 * run, [&](std::size_t begin, std::size_t end) {
      T* middle = from + std::min(begin + run, end);
      std::merge(from + begin, middle, middle, from + end, to + begin, before);
    });
  }
  if (from != &values[0]) std::copy_n(from, size, to);
}

}  // namespace understudy
