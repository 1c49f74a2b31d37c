// Each centre is the best of a few points, drawn with odds by their squared distance to the centres
// so far (Arthur and Vassilvitskii, 2007).
#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/centre_screen.hpp"
#include "understudy/clustering.hpp"

namespace understudy {
namespace {

// Gives 0 if all odds are zero.
std::size_t draw_by_odds(std::span<const double> odds, Draws& draws) {
  double left = draws.uniform() * std::accumulate(odds.begin(), odds.end(), 0.0);
  std::size_t drawn = 0;
  for (std::size_t index = 0; index < odds.size() && left >= 0; ++index) {
    if (odds[index] > 0) drawn = index;
    left -= odds[index];
  }
  return drawn;
}

}  // namespace

std::vector<double> choose_centres(std::span<const double> points, std::span<const double> weights,
                                   std::size_t count, Draws draws) {
  if (points.empty() || weights.empty() || points.size() % weights.size() != 0) {
    throw FatalError("choose_centres needs whole rows, and a weight for each");
  }
  const std::size_t columns = points.size() / weights.size();
  std::vector<double> centres;
  std::vector<double> costs(weights.size(), std::numeric_limits<double>::infinity());
  std::vector<double> tried(costs.size());
  std::vector<double> best_costs(costs.size());
  while (centres.size() < count * columns) {
    const std::size_t tries = centres.empty() ? 1 : 2 + std::bit_width(count) * 2 / 3;
    const double* best = nullptr;
    double least = 0;
    for (std::size_t turn = 0; turn < tries; ++turn) {
      const double* point =
          &points[draw_by_odds(centres.empty() ? weights : costs, draws) * columns];
      double total = 0;
      for (std::size_t row = 0; row < costs.size(); ++row) {
        tried[row] = std::min(
            costs[row],
            weights[row] * engine::squared_distance(&points[row * columns], point, columns));
        total += tried[row];
      }
      if (best != nullptr && total >= least) continue;
      best = point;
      least = total;
      best_costs.swap(tried);
    }
    costs.swap(best_costs);
    centres.insert(centres.end(), best, best + columns);
  }
  return centres;
}

}  // namespace understudy
