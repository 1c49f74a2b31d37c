// One pass of `logreg` over a worker's rows: the gradient, the loss, and the rows that are right.
//
// Two classes have one output, the log-odds of the second, and more have one output each. An output
// has a weight for each centred feature, and then an intercept.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

#include "features.hpp"
#include "understudy/device.hpp"
#include "understudy/fitting.hpp"

/// Replaces a row's scores by the loss's derivatives. Adds the loss to `totals[0]`, and 1 to
/// `totals[1]` if the `right` class has won.
UNDERSTUDY_HOST_DEVICE inline void scores_to_slopes(double* scores, std::size_t outputs,
                                                    std::uint32_t right, double* totals) {
  if (outputs == 1) {
    const double sign = right == 1 ? 1 : -1;
    const understudy::Loss loss = understudy::logistic_loss(sign * scores[0]);
    totals[0] += loss.value;
    totals[1] += (scores[0] > 0) == (sign > 0) ? 1 : 0;
    scores[0] = sign * loss.slope;
    return;
  }
  std::size_t best = 0;
  for (std::size_t k = 1; k < outputs; ++k) best = scores[k] > scores[best] ? k : best;
  totals[0] += understudy::softmax_loss(scores, outputs, right);
  totals[1] += best == right ? 1 : 0;
  scores[right] -= 1;
}

struct LogisticPass {
  template <class T>
  using Array = understudy::Array<T>;
  using Sums = understudy::View<double>;

  /// Sparse rows are also kept by column, so that each sum of the gradient has one thread.
  explicit LogisticPass(const Features& table) : features(&table) {
    if (!table.is_sparse()) return;
    const auto x = table.on_host();
    by_column.shape.columns = table.shape->rows;
    by_column.values.resize(x.values.size());
    by_column.columns.resize(x.values.size());
    by_column.offsets.resize(x.width + 2);
    std::uint64_t* const next = by_column.offsets.data() + 1;
    for (const std::uint32_t j : *table.columns) ++next[j + 1];
    std::partial_sum(next, next + x.width + 1, next);
    for (std::uint32_t row = 0; row < table.shape->rows; ++row) {
      for (std::size_t at = 0; at < x[row].size(); ++at) {
        const std::uint64_t place = next[x[row].column(at)]++;
        by_column.values[place] = x[row].value(at);
        by_column.columns[place] = row;
      }
    }
  }

  /// The sums of the gradient, in the order of `weights`, and then the two of `scores_to_slopes`.
  std::vector<double> run(Array<double> weights, const Array<double>& mean,
                          const Array<std::uint32_t>& classes) {
    constexpr std::size_t kMostSumsOfThread = 64;
    if (features->is_sparse()) return run_sparse(std::move(weights), mean, classes);
    const bool wide = understudy::on_device() && weights.size() > kMostSumsOfThread;
    return wide ? run_wide(std::move(weights), mean, classes) : run_dense(weights, mean, classes);
  }

  std::vector<double> run_dense(const Array<double>& weights, const Array<double>& mean,
                                const Array<std::uint32_t>& classes) const {
    const std::size_t d = features->shape->columns;
    const std::size_t size = weights.size();
    const std::size_t outputs = size / (d + 1);
    const auto x = features->values->read(), centre = mean.read(), w = weights.read();
    const auto right = classes.read();
    // The last sums are room for a row's scores.
    std::vector<double> all = understudy::sum_arrays(
        features->shape->rows, size + 2 + outputs, UNDERSTUDY_KERNEL(std::size_t row, Sums sums) {
          const auto feature = [&](std::size_t j) { return x[row * d + j] - centre[j]; };
          double* const scores = &sums[size + 2];
          for (std::size_t k = 0; k < outputs; ++k) {
            const double* const own = &w[k * (d + 1)];
            scores[k] = own[d] + understudy::sum_terms(
                                     d, [&](std::size_t j) { return feature(j) * own[j]; });
          }
          scores_to_slopes(scores, outputs, right[row], &sums[size]);
          for (std::size_t k = 0; k < outputs; ++k) {
            double* const own = &sums[k * (d + 1)];
            const double slope = scores[k];
            for (std::size_t j = 0; j < d; ++j) own[j] += slope * feature(j);
            own[d] += slope;
          }
        });
    all.resize(size + 2);
    return all;
  }

  // A GPU has no room for a whole gradient for each thread. So a thread takes one score, and then
  // one sum of the gradient over a band of rows.
  std::vector<double> run_wide(Array<double> weights, const Array<double>& mean,
                               const Array<std::uint32_t>& classes) {
    constexpr std::size_t kThreads = std::size_t{1} << 18;
    const std::size_t rows = features->shape->rows, d = features->shape->columns;
    const std::size_t size = weights.size(), outputs = size / (d + 1);
    const std::size_t bands = std::min(kThreads / size, rows / 8) + 1;
    slopes.resize(rows * outputs);
    band_sums.resize(bands * size);
    const auto x = features->values->read(), centre = mean.read();
    const auto right = classes.read();
    const auto w = weights.write(), slope = slopes.write(), part = band_sums.write();
    understudy::for_each_index(
        rows * outputs, UNDERSTUDY_KERNEL(std::size_t at) {
          const double* const row = &x[at / outputs * d];
          const double* const own = &w[at % outputs * (d + 1)];
          slope[at] = own[d] + understudy::sum_terms(
                                   d, [&](std::size_t j) { return (row[j] - centre[j]) * own[j]; });
        });
    const auto totals = understudy::sum_arrays(
        rows, 2, UNDERSTUDY_KERNEL(std::size_t row, Sums sums) {
          scores_to_slopes(&slope[row * outputs], outputs, right[row], sums.data());
        });
    understudy::for_each_index(
        bands * size, UNDERSTUDY_KERNEL(std::size_t at) {
          const std::size_t k = at % size / (d + 1), j = at % (d + 1);
          double sum = 0;
          for (std::size_t row = at / size; row < rows; row += bands) {
            sum += slope[row * outputs + k] * (j < d ? x[row * d + j] - centre[j] : 1);
          }
          part[at] = sum;
        });
    understudy::for_each_index(
        size, UNDERSTUDY_KERNEL(std::size_t at) {
          w[at] = understudy::sum_terms(bands,
                                        [&](std::size_t band) { return part[band * size + at]; });
        });
    std::vector<double> all = w.get();
    all.insert(all.end(), totals.begin(), totals.end());
    return all;
  }

  // Centring would fill the zeros, so the means are taken off the intercept and the gradient
  // instead.
  std::vector<double> run_sparse(Array<double> weights, const Array<double>& mean,
                                 const Array<std::uint32_t>& classes) {
    const std::size_t d = features->shape->columns;
    const std::size_t outputs = weights.size() / (d + 1);
    for (double* own = weights.begin(); own != weights.end(); own += d + 1) {
      own[d] -= std::inner_product(own, own + d, mean.begin(), 0.0);
    }
    slopes.resize(features->shape->rows * outputs);
    const auto x = features->read();
    const auto w = weights.read(), centre = mean.read();
    const auto right = classes.read();
    const auto slope = slopes.write();
    const Array<double> totals(understudy::sum_arrays(
        features->shape->rows, outputs + 2, UNDERSTUDY_KERNEL(std::size_t row, Sums sums) {
          const auto cells = x[row];
          double* const scores = &slope[row * outputs];
          for (std::size_t k = 0; k < outputs; ++k) {
            const double* const own = &w[k * (d + 1)];
            scores[k] = own[d];
            for (std::size_t at = 0; at < cells.size(); ++at)
              scores[k] += cells.value(at) * own[cells.column(at)];
          }
          scores_to_slopes(scores, outputs, right[row], &sums[outputs]);
          for (std::size_t k = 0; k < outputs; ++k) sums[k] += scores[k];
        }));

    const std::size_t rows = features->shape->rows;
    const auto columns = by_column.read();
    const auto total = totals.read();
    const auto gradient = weights.write();  // The weights are no longer needed.
    understudy::for_each_index(
        d + 1, UNDERSTUDY_KERNEL(std::size_t j) {
          const auto cells = columns[j < d ? j : 0];
          // A column without zeros is centred value by value, so that a constant one gives exactly
          // 0.
          const double shift = j < d && cells.size() == rows ? centre[j] : 0;
          for (std::size_t k = 0; k < outputs; ++k) {
            double sum = j < d ? (shift - centre[j]) * total[k] : total[k];
            for (std::size_t at = 0; j < d && at < cells.size(); ++at) {
              sum += (cells.value(at) - shift) * slope[cells.column(at) * outputs + k];
            }
            gradient[k * (d + 1) + j] = sum;
          }
        });
    std::vector<double> all;
    all.reserve(weights.size() + 2);
    all.assign(std::as_const(weights).begin(), std::as_const(weights).end());
    all.insert(all.end(), totals.begin() + outputs, totals.end());
    return all;
  }

  const Features* features;
  DoubleRows by_column;
  Array<double> slopes;  ///< For each row and output.
  Array<double> band_sums;
};
