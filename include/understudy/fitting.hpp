// What fitting a model takes: a minimizer that can be checkpointed, and the losses of classifiers.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "understudy/kernel.hpp"
#include "understudy/storable.hpp"

namespace understudy {

/// Minimises a smooth function by L-BFGS, one evaluation at a time. The job owns the loop, so a
/// superstep can evaluate at `point()` and the next can `advance`. Keep it in a `State`; with the
/// same totals, every worker's copy takes the same steps.
class Minimizer {
 public:
  /// Starts at zero.
  explicit Minimizer(std::size_t dimensions = 0) : trial_(dimensions) {}

  /// Where the function is to be evaluated next; after the last `advance`, the minimum.
  const std::vector<double>& point() const { return trial_; }

  /// Takes the value and gradient at `point()`, and moves on. Returns false at the end: when no
  /// component of the gradient exceeds `tolerance`, or rounding leaves no way down.
  bool advance(double value, std::span<const double> gradient, double tolerance);

  /// The best point so far, and the value there.
  const std::vector<double>& best() const { return best_; }
  double value() const { return value_; }

  friend void save(Writer& out, const Minimizer& self) { members(out, self); }
  friend void load(Reader& in, Minimizer& self) { members(in, self); }

 private:
  template <class Archive, class Self>
  static void members(Archive& archive, Self& self) {
    archive(self.trial_, self.best_, self.gradient_, self.direction_, self.moves_, self.changes_,
            self.value_, self.step_);
  }

  bool step_back(double value);
  void remember(std::span<const double> gradient);
  void choose_direction();
  void place_trial();

  std::vector<double> trial_;
  std::vector<double> best_;
  std::vector<double> gradient_;
  std::vector<double> direction_;
  std::vector<std::vector<double>> moves_;    ///< The last steps, oldest first,
  std::vector<std::vector<double>> changes_;  ///< and how the gradient changed over each.
  double value_ = 0;
  double step_ = 1;
};

/// A loss function's value at one point, and its derivative there.
struct Loss {
  double value = 0;
  double slope = 0;
};

namespace detail {

// The C library picks its `exp` and `log` by processor; these series give the same bits on all.

/// exp(-size), for a size that is not negative.
UNDERSTUDY_HOST_DEVICE inline double exp_of_minus(double size) {
  size = size < 800 ? size : 800;
  const int halvings =
      (static_cast<int>(size * 2.8853900817779268) + 1) / 2;  // Nearest size / log(2).
  // log(2) in two parts, of which the first has an exact product.
  const double rest = (halvings * 0x1.62e42feep-1 - size) + halvings * 0x1.a39ef35793c76p-33;
  double even = 1;
  double odd = 1;
  for (int power = 12; power > 0; power -= 2) {
    even = 1 + even * (rest * rest * (1.0 / (power * (power - 1))));
    odd = 1 + odd * (rest * rest * (1.0 / (power * (power + 1))));
  }
  return std::ldexp(even + rest * odd, -halvings);
}

/// log(1 + t) for t from 0 to 1, as 2 * atanh(t / (2 + t)).
UNDERSTUDY_HOST_DEVICE inline double log_of_one_plus(double t) {
  const double ratio = t / (2 + t);
  const double square = ratio * ratio;
  double even = 0;
  double odd = 0;
  for (int power = 29; power > 0; power -= 4) {
    even = 1.0 / power + even * (square * square);
    odd = 1.0 / (power + 2) + odd * (square * square);
  }
  return 2 * ratio * (even + square * odd);
}

}  // namespace detail

/// log(1 + exp(-margin)) and its derivative, to a few units in the last place, and with the same
/// bits on every processor.
UNDERSTUDY_HOST_DEVICE inline Loss logistic_loss(double margin) {
  const double small = detail::exp_of_minus(std::abs(margin));
  return {detail::log_of_one_plus(small) + (margin >= 0 ? 0 : -margin),
          (margin >= 0 ? -small : -1) / (1 + small)};
}

/// Replaces `count` scores by their softmax probabilities, and returns minus the logarithm of that
/// of the class `right`. It is as accurate and as repeatable as `logistic_loss`.
UNDERSTUDY_HOST_DEVICE inline double softmax_loss(double* scores, std::size_t count,
                                                  std::size_t right) {
  std::size_t best = 0;
  for (std::size_t at = 1; at < count; ++at) best = scores[at] > scores[best] ? at : best;
  const double greatest = scores[best];
  double loss = greatest - scores[right];
  double others = 0;
  for (std::size_t at = 0; at < count; ++at) {
    scores[at] = detail::exp_of_minus(greatest - scores[at]);
    others += at != best ? scores[at] : 0;
  }
  for (std::size_t at = 0; at < count; ++at) scores[at] /= 1 + others;
  for (; others > 1; others = (others - 1) / 2) loss += 0.6931471805599453;  // Halves 1 + others.
  return loss + detail::log_of_one_plus(others);
}

}  // namespace understudy
