// `assign_to_centres` for sparse points, in time that follows their number of values.
#pragma once
#include <vector>

#include "features.hpp"

/// A sum with twice the digits of a double, by Knuth's two-sum.
struct LongSum {
  UNDERSTUDY_HOST_DEVICE void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }

  double high = 0;
  double low = 0;
};

// A squared distance is the sum over the point's columns, plus the centre's squares in the others.
// Those are its whole length less its squares in the point's columns. Both are long sums, so that
// one large column does not drown the rest, and in the same order, so that a centre has the
// distance 0.
inline std::vector<double> assign_sparse_points(const Features& points,
                                                const std::vector<double>& centres,
                                                understudy::Array<std::int32_t>& nearest,
                                                understudy::Array<double>& distance) {
  const std::size_t d = points.shape->columns;
  const std::size_t count = centres.size() / d;
  understudy::Array<double> by_column(centres.size());
  understudy::Array<LongSum> lengths(count);
  const std::span<double> cells(by_column);
  for (std::size_t j = 0; j < d; ++j) {
    for (std::size_t k = 0; k < count; ++k) {
      cells[j * count + k] = centres[k * d + j];
      lengths[k].add(centres[k * d + j] * centres[k * d + j]);
    }
  }
  const auto x = points.read();
  const auto c = by_column.read();
  const auto length = lengths.read();
  const auto best = nearest.write();
  const auto least = distance.write();
  understudy::for_each_index(
      points.shape->rows, UNDERSTUDY_KERNEL(std::size_t row) {
        const auto point = x[row];
        for (std::size_t k = 0; k < count; ++k) {
          double inside = 0;
          LongSum covered;
          for (std::size_t at = 0; at < point.size(); ++at) {
            const double centre = c[point.column(at) * count + k];
            inside += (point.value(at) - centre) * (point.value(at) - centre);
            covered.add(centre * centre);
          }
          const double outside = (length[k].high - covered.high) + (length[k].low - covered.low);
          const double sum = inside + (outside < 0 ? 0 : outside);
          if (k != 0 && !(sum < least[row])) continue;
          least[row] = sum;
          best[row] = static_cast<std::int32_t>(k);
        }
      });

  std::vector<double> totals(count * (d + 1) + 1);
  const auto rows = points.on_host();
  for (std::size_t row = 0; row < points.shape->rows; ++row) {
    double* const sums = &totals[std::as_const(nearest)[row] * (d + 1)];
    for (std::size_t at = 0; at < rows[row].size(); ++at)
      sums[rows[row].column(at)] += rows[row].value(at);
    sums[d] += 1;
    totals.back() += std::as_const(distance)[row];
  }
  return totals;
}
