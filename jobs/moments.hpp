// The mean and the variance of each column of a table, over all workers.
#pragma once
#include <cmath>
#include <functional>
#include <vector>

#include "understudy/table_rows.hpp"

struct Moments {
  std::vector<double> mean;
  std::vector<double> variance;  ///< 0 for a constant column, and infinite if its squares overflow.
};

/// The sums of each column's distances from `centre`, and then those of their squares. Sparse rows
/// must be on the host, and dense ones where kernels run.
inline std::vector<double> sum_gaps(const understudy::RowsView<double> x, std::size_t rows,
                                    const std::vector<double>& centre) {
  const std::size_t d = x.width;
  if (x.is_sparse()) {
    std::vector<double> sums(2 * d);
    std::vector<double> zeros(d, static_cast<double>(rows));
    for (std::size_t at = 0; at < x.values.size(); ++at) {
      const std::size_t j = x.columns[at];
      sums[j] += x.values[at] - centre[j];
      sums[d + j] += (x.values[at] - centre[j]) * (x.values[at] - centre[j]);
      --zeros[j];
    }
    for (std::size_t j = 0; j < d; ++j) {
      sums[j] -= zeros[j] * centre[j];
      sums[d + j] += zeros[j] * centre[j] * centre[j];
    }
    return sums;
  }
  const understudy::Array<double> copy(centre);
  const auto from = copy.read();
  return understudy::sum_arrays(
      rows, 2 * d, UNDERSTUDY_KERNEL(std::size_t row, understudy::View<double> sums) {
        for (std::size_t j = 0; j < d; ++j) {
          const double gap = x.values[row * d + j] - from[j];
          sums[j] += gap;
          sums[d + j] += gap * gap;
        }
      });
}

/// `add_up` replaces an array by its sum over the workers.
inline Moments find_moments(const understudy::RowsView<double>& x, const understudy::Shape& shape,
                            const std::function<void(std::vector<double>&)>& add_up) {
  const std::size_t d = x.width;
  Moments moments{std::vector<double>(d), std::vector<double>(d)};
  // The second pass fixes the rounding of the first, which would give a constant a spread.
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<double> sums = sum_gaps(x, shape.rows, moments.mean);
    add_up(sums);
    for (std::size_t j = 0; j < d; ++j) {
      const double gap = sums[j] / static_cast<double>(shape.total_rows);
      const double square = sums[d + j] / static_cast<double>(shape.total_rows);
      moments.mean[j] += gap;
      moments.variance[j] = square - gap * gap <= 1e-9 * square ? 0 : square - gap * gap;
      if (!std::isfinite(square)) moments.variance[j] = HUGE_VAL;
    }
  }
  return moments;
}
