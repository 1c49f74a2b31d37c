// L-BFGS with a backtracking line search (Nocedal and Wright, chapters 3 and 7).
#include <algorithm>

#include "understudy/fitting.hpp"

namespace understudy {
namespace {

// An evaluation is a pass over the data and a barrier, so a long memory is cheap beside it, unless
// there are very many dimensions.
constexpr std::size_t kLongestMemory = 40;
constexpr std::size_t kShortestMemory = 6;
constexpr std::size_t kRememberedNumbers = std::size_t{1} << 18U;
constexpr double kSufficientDecrease = 1e-4;
constexpr double kLeastStep = 1e-12;
// Near the minimum the values differ by less than their rounding, which grows with the number of
// their terms. A step is then judged by the slope at its end (Hager and Zhang, 2005).
constexpr double kRounding = 1e-10;
constexpr double kMostSlopeUphill = 0.8;
// A step that promises less than this share of the value follows the gradient's own rounding.
constexpr double kLeastDescent = 1e-30;

double dot(std::span<const double> a, std::span<const double> b) {
  return sum_terms(a.size(), [&](std::size_t at) { return a[at] * b[at]; });
}

void add_multiple(std::vector<double>& to, double factor, std::span<const double> values) {
  for (std::size_t at = 0; at < to.size(); ++at) to[at] += factor * values[at];
}

std::vector<double> difference(std::span<const double> a, std::span<const double> b) {
  std::vector<double> result(a.begin(), a.end());
  add_multiple(result, -1, b);
  return result;
}

}  // namespace

bool Minimizer::advance(double value, std::span<const double> gradient, double tolerance) {
  if (gradient.size() != trial_.size()) {
    throw FatalError("a Minimizer needs a gradient as long as its point");
  }
  if (!best_.empty()) {
    const double slope = dot(gradient_, direction_);
    const bool is_good = std::abs(value - value_) <= kRounding * std::abs(value_)
                             ? dot(gradient, direction_) <= -kMostSlopeUphill * slope
                             : value <= value_ + kSufficientDecrease * step_ * slope;
    if (!is_good) return step_back(value);
    if (trial_ == best_ || -slope < kLeastDescent * std::abs(value_)) return false;
    remember(gradient);
  }
  best_ = trial_;
  value_ = value;
  gradient_.assign(gradient.begin(), gradient.end());
  if (std::ranges::all_of(gradient, [&](double part) { return std::abs(part) <= tolerance; })) {
    return false;
  }
  choose_direction();
  step_ = 1;
  place_trial();
  return true;
}

// To the lowest point of the parabola through what is known, within safe bounds.
bool Minimizer::step_back(double value) {
  const double descent = -step_ * dot(gradient_, direction_);
  const double fraction = descent / (2 * (value - value_ + descent));
  step_ *= fraction > 0.1 ? std::min(fraction, 0.5) : 0.1;
  if (step_ < kLeastStep) step_ = 0;
  place_trial();
  return step_ != 0;
}

void Minimizer::remember(std::span<const double> gradient) {
  std::vector<double> move = difference(trial_, best_);
  std::vector<double> change = difference(gradient, gradient_);
  if (!(dot(move, change) > 0 && dot(change, change) > 0)) return;  // It could lead uphill.
  const std::size_t memory =
      std::clamp(kRememberedNumbers / move.size(), kShortestMemory, kLongestMemory);
  while (moves_.size() >= memory) {
    moves_.erase(moves_.begin());
    changes_.erase(changes_.begin());
  }
  moves_.push_back(std::move(move));
  changes_.push_back(std::move(change));
}

void Minimizer::choose_direction() {
  direction_.resize(gradient_.size());
  std::ranges::transform(gradient_, direction_.begin(), std::negate());
  if (moves_.empty()) return;
  std::vector<double> shares(moves_.size());
  for (std::size_t index = moves_.size(); index-- > 0;) {
    shares[index] = dot(moves_[index], direction_) / dot(moves_[index], changes_[index]);
    add_multiple(direction_, -shares[index], changes_[index]);
  }
  const double scale = dot(moves_.back(), changes_.back()) / dot(changes_.back(), changes_.back());
  for (double& component : direction_) component *= scale;
  for (std::size_t index = 0; index < moves_.size(); ++index) {
    const double back = dot(changes_[index], direction_) / dot(moves_[index], changes_[index]);
    add_multiple(direction_, shares[index] - back, moves_[index]);
  }
}

void Minimizer::place_trial() {
  trial_ = best_;
  if (step_ != 0) add_multiple(trial_, step_, direction_);
}

}  // namespace understudy
