// A round of k-means on a device. Each point has a thread, which measures it against 8 centres at a
// time. The points are then sorted by centre, so that every sum has one owner and needs no atomic.
#include <algorithm>
#include <cmath>

#include "kernels/cuda/kernels.hpp"
#include "understudy/detail/device_folds.hpp"

namespace understudy::engine::cuda {

using detail::launch;

constexpr std::size_t kCentresAtOnce = 8;

/// Rows of `columns` numbers.
struct Points {
  View<const double> values;
  std::size_t columns;
};

// The last group of centres repeats the last centre, which loses to its first showing.
void find_nearest(const Points points, const View<const double> centres,
                  const View<std::int32_t> nearest, const View<double> distance,
                  const View<std::uint32_t> keys) {
  const std::size_t count = centres.size() / points.columns;
  launch(
      nearest.size(), UNDERSTUDY_KERNEL(std::size_t row) {
        std::size_t best = 0;
        double least = HUGE_VAL;
        for (std::size_t first = 0; first < count; first += kCentresAtOnce) {
          double sums[kCentresAtOnce] = {};
          for (std::size_t column = 0; column < points.columns; ++column) {
            const double value = points.values[row * points.columns + column];
            for (std::size_t at = 0; at < kCentresAtOnce; ++at) {
              const std::size_t centre = first + at < count ? first + at : count - 1;
              const double gap = value - centres[centre * points.columns + column];
              sums[at] += gap * gap;
            }
          }
          for (std::size_t at = 0; at < kCentresAtOnce; ++at) {
            best = sums[at] < least ? first + at : best;
            least = sums[at] < least ? sums[at] : least;
          }
        }
        nearest[row] = static_cast<std::int32_t>(best);
        keys[row] = static_cast<std::uint32_t>(best);
        distance[row] = least;
      });
}

// For each centre, where its points start among the sorted `keys`; and then the end.
DeviceArray<std::size_t> find_starts(const View<const std::uint32_t> keys, std::size_t centres) {
  DeviceArray<std::size_t> found(centres + 1);
  const auto starts = found.write();
  launch(
      starts.size(), UNDERSTUDY_KERNEL(std::size_t centre) {
        starts[centre] = detail::last_at_most(keys.size() + 1, centre, [&](std::size_t before) {
          return std::size_t{keys[before - 1]} + 1;
        });
      });
  return found;
}

// A thread adds one column of every so-manyth point of one centre. The last column is their count.
std::vector<double> sum_points(const Points points, const View<const std::uint32_t> rows,
                               const View<const std::size_t> starts) {
  const std::size_t width = (starts.size() - 1) * (points.columns + 1);
  const std::size_t shares = std::clamp<std::size_t>(rows.size() / starts.size() / 16, 1,
                                                     detail::kFoldThreads / width + 1);
  DeviceArray<double> table(shares * width);
  const auto cells = table.write();
  launch(
      cells.size(), UNDERSTUDY_KERNEL(std::size_t cell) {
        const std::size_t column = cell % (points.columns + 1);
        const std::size_t centre = cell % width / (points.columns + 1);
        double sum = 0;
        for (std::size_t at = starts[centre] + cell / width; at < starts[centre + 1];
             at += shares) {
          sum += column < points.columns ? points.values[rows[at] * points.columns + column] : 1;
        }
        cells[cell] = sum;
      });
  return detail::add_rows(std::move(table), width);
}

std::vector<double> assign_to_centres(View<const double> points, std::span<const double> centres,
                                      std::size_t columns, View<std::int32_t> nearest,
                                      View<double> distance) {
  if (nearest.size() > UINT32_MAX) {
    throw FatalError("on a GPU, assign_to_centres takes at most 4294967295 points in a worker");
  }
  const DeviceArray<double> sent(centres);
  DeviceArray<std::uint32_t> keys(nearest.size());
  find_nearest({points, columns}, sent.read(), nearest, distance, keys.write());
  const DeviceArray<std::uint32_t> rows = sort(keys.write());
  const DeviceArray<std::size_t> starts = find_starts(keys.read(), centres.size() / columns);
  std::vector<double> totals = sum_points({points, columns}, rows.read(), starts.read());
  totals.push_back(
      detail::fold_on_device(detail::Order::kAny, distance.size(), 0.0, detail::Add{},
                             detail::ValueAt<double>{{distance.data(), distance.size()}}));
  return totals;
}

}  // namespace understudy::engine::cuda
