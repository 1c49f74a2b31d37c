// Sums and reductions on a device. Which values meet when depends on the count alone, and not on
// the size of the GPU, as it would in a library's reduction. Each index is visited exactly once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "understudy/detail/device_array.hpp"
#include "understudy/detail/launch.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::detail {

// Enough threads to fill a large GPU, and few enough parts to be worth a copy to the host.
inline constexpr std::size_t kFoldThreads = std::size_t{1} << 18;
inline constexpr std::size_t kHostParts = 1024;

struct Add {
  template <class T>
  UNDERSTUDY_HOST_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

/// Gives a kernel its index in the type that it takes.
template <class Index, class Kernel>
struct Indexed {
  UNDERSTUDY_HOST_DEVICE auto operator()(std::size_t index) const {
    return kernel(static_cast<Index>(index));
  }
  Kernel kernel;
};

template <class T>
struct ValueAt {
  UNDERSTUDY_HOST_DEVICE T operator()(std::size_t index) const { return values[index]; }
  View<const T> values;
};

/// Each thread takes a run of indices, or else every so-manyth, which a warp reads faster.
enum class Order : bool { kAny, kOfIndices };

template <class T, class Combine, class Kernel>
struct FoldPass {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t part) const {
    const bool runs = order == Order::kOfIndices;
    const std::size_t run = (count - 1) / parts.size() + 1;
    const std::size_t end = runs && (part + 1) * run < count ? (part + 1) * run : count;
    T total = identity;
    for (std::size_t at = runs ? part * run : part; at < end; at += runs ? 1 : parts.size()) {
      total = combine(total, static_cast<T>(kernel(at)));
    }
    parts[part] = total;
  }

  Order order;
  std::size_t count;
  T identity;
  Combine combine;
  Kernel kernel;
  View<T> parts;
};

template <class T, class Combine, class Kernel>
T fold_on_device(Order order, std::size_t count, T identity, const Combine& combine,
                 const Kernel& kernel) {
  DeviceArray<T> parts(std::min(count, kFoldThreads));
  launch(parts.size(),
         FoldPass<T, Combine, Kernel>{order, count, identity, combine, kernel, parts.write()});
  if (parts.size() > kHostParts) {
    DeviceArray<T> fewer(kHostParts);
    launch(fewer.size(),
           FoldPass<T, Combine, ValueAt<T>>{
               order, parts.size(), identity, combine, {parts.read()}, fewer.write()});
    parts = std::move(fewer);
  }
  struct Part {  // A vector of bools has no bytes to copy to.
    T value;
  };
  std::vector<Part> fetched(parts.size(), Part{identity});
  current_device->download(fetched.data(), parts.read().data(), parts.size() * sizeof(T));
  for (const Part& part : fetched) identity = combine(identity, part.value);
  return identity;
}

/// Adds the rows of a table into the fewer rows of `sums`, in turn.
struct AddRows {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t cell) const {
    double sum = 0;
    for (std::size_t at = cell; at < table.size(); at += sums.size()) sum += table[at];
    sums[cell] = sum;
  }
  View<const double> table;
  View<double> sums;
};

/// The sum of a table's rows, each `width` long. There is at least one.
inline std::vector<double> add_rows(DeviceArray<double> table, std::size_t width) {
  constexpr std::size_t kRowsAtOnce = 64;
  while (table.size() > width) {
    DeviceArray<double> sums(chunk_count(table.size() / width, kRowsAtOnce) * width);
    launch(sums.size(), AddRows{table.read(), sums.write()});
    table = std::move(sums);
  }
  return table.read().get();
}

template <class Index, class Kernel>
struct AddToOwnRow {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t thread) const {
    const View<double> sums(&rows[thread * width], width);
    for (std::size_t at = thread; at < count; at += threads) kernel(static_cast<Index>(at), sums);
  }
  std::size_t count;
  std::size_t threads;
  std::size_t width;
  Kernel kernel;
  View<double> rows;
};

template <class Index, class Kernel>
std::vector<double> sum_arrays_on_device(std::size_t count, std::size_t width,
                                         const Kernel& kernel) {
  constexpr std::size_t kLeastIndices = 8;
  constexpr std::size_t kMostSums = std::size_t{1} << 22;  // 32 MB, which a GPU's cache holds.
  if (width == 0) return {};
  const std::size_t threads =
      std::max<std::size_t>(1, std::min({count / kLeastIndices, kMostSums / width, kFoldThreads}));
  auto rows = DeviceArray<double>::zeros(threads * width);
  launch(threads, AddToOwnRow<Index, Kernel>{count, threads, width, kernel, rows.write()});
  return add_rows(std::move(rows), width);
}

}  // namespace understudy::detail
