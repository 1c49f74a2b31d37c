// Logistic regression: the minimum of mean log-loss + l2 / 2 * |w|^2, by L-BFGS with one pass over
// the rows in each superstep. It always searches over centred and scaled features, which takes far
// fewer steps; --standardize decides only which weights are penalised and written.
#pragma once
#include <algorithm>

#include "understudy/actor.hpp"
#include "understudy/fitting.hpp"

struct LogReg : understudy::Actor<> {
  static constexpr const char* kSummary = "Fits a logistic regression to a table of two classes";
  Input input{this, "table", "A CSV, TSV or LIBSVM table"};
  NamedOutput model{this, "model", "Each feature's mean, scale and coefficient"};
  Parameter<std::string> label{this, "label", "", "The column of classes, by name or number"};
  Parameter<double> l2{this, "l2", 0.01, "Strength of the L2 penalty", {0, 1e100}};
  Parameter<bool> standardize{this, "standardize", false, "Give features mean 0 and variance 1"};
  Parameter<int> iterations{this, "iterations", 10'000, "Most passes over the rows",
                            {1},  kChangeable};
  Parameter<double> tolerance{this,   "tolerance", 1e-9, "Gradient at which to stop",
                              {0, 1}, kChangeable};

  Constant<Shape> shape{this, "shape"};
  Constant<Array<double>> values{this, "values"};
  Constant<std::vector<std::string>> names{this, "names"};
  Constant<std::vector<std::string>> own_classes{this, "own_classes"};  // In the order of the rows.
  Constant<Array<std::uint8_t>> class_of{this, "class_of"};             // Among those.
  State<std::string> positive{this, "positive"};
  ArrayState<double> mean{this, "mean"}, scale{this, "scale"};
  State<understudy::Minimizer> search{this, "search"};  // The scaled weights, then the intercept.
  State<double> accuracy{this, "accuracy"};
  Gauge objective_gauge{this, "objective"};
  Gather<std::string> classes{this, "classes"};
  ArraySum<double> totals{this, "totals"};

  bool accepts_top() const override { return false; }

  void load(Loading& /*loading*/) override {
    Table table = input.table(*label);
    if (table.labels.size() != table.shape.rows) refuse("name the column of classes with --label");
    std::vector<std::string> found;  // Three are enough to refuse the table.
    Array<std::uint8_t> codes(table.shape.rows);
    for (std::size_t row = 0; row < codes.size() && found.size() < 3; ++row) {
      codes[row] =
          static_cast<std::uint8_t>(std::ranges::find(found, table.labels[row]) - found.begin());
      if (codes[row] == found.size()) found.push_back(table.labels[row]);
    }
    shape.set(table.shape);
    values.set(std::move(table.values));
    names.set(std::move(table.names));
    own_classes.set(std::move(found));
    class_of.set(std::move(codes));
    mean.resize(shape->columns);
    scale.resize(shape->columns);
  }

  void superstep(Step& step) override {
    if (step.number() == 0) {
      for (const std::string& name : *own_classes) classes.add(name);
      return;
    }
    if (step.number() == 1) return choose_positive();
    if (step.number() == 2) {
      choose_scales(step);
    } else if (!advance()) {
      return step.halt();
    } else if (step.number() - 2 >= *iterations) {
      if (worker() == 0) step.log("stopped by --iterations before the optimum was reached");
      return step.halt();
    }
    add_losses();
  }

  void finish(Output& output) override {
    if (worker() != 0) return;
    const std::vector<double>& best = search->best();
    double intercept = best.back();
    for (std::size_t j = 0; j < shape->columns && !*standardize; ++j)
      intercept -= best[j] / scale[j] * mean[j];
    const auto write = [&](const std::string& name, double centre, double unit, double weight) {
      output.write_row({"feature", "coefficient"}, name, weight);
      output.to(model).write_row({"feature", "mean", "scale", "coefficient"}, name, centre, unit,
                                 weight);
    };
    write("(intercept)", 0, 1, intercept);
    for (std::size_t j = 0; j < shape->columns; ++j) {
      write((*names)[j], *standardize ? mean[j] : 0, *standardize ? scale[j] : 1,
            best[j] * to_weight(j));
    }
    output.result("objective", search->value());
    output.result("accuracy", *accuracy);
  }

  // The greater of the two classes: by value if they are numbers, else by their bytes.
  void choose_positive() {
    std::vector<std::string> found;
    for (const std::string& name : *classes) {
      if (found.size() < 3 && std::ranges::count(found, name) == 0) found.push_back(name);
    }
    if (std::ranges::count(found, "") != 0) refuse("a row has an empty label");
    if (found.size() == 1)
      refuse("logreg needs two classes, but every label is '" + found[0] + "'");
    if (found.size() > 2) {
      refuse("logreg needs two classes, but the labels include '" + found[0] + "', '" + found[1] +
             "' and '" + found[2] + "'");
    }
    *positive = std::ranges::max(found, {}, [](const std::string& name) {
      double number = 0;
      std::from_chars(name.data(), name.data() + name.size(), number);
      return std::pair(std::isfinite(number) ? number : 0, name);
    });
  }

  // The features' average distances from `mean`, and then the averages of their squares.
  std::vector<double> moments(Step& step) const {
    const auto x = values->read();
    const auto centre = mean.read();
    const std::size_t d = shape->columns;
    std::vector<double> all = understudy::sum_arrays(
        shape->rows, 2 * d, UNDERSTUDY_KERNEL(std::size_t row, View<double> sums) {
          for (std::size_t j = 0; j < d; ++j) {
            const double gap = x[row * d + j] - centre[j];
            sums[j] += gap;
            sums[d + j] += gap * gap;
          }
        });
    step.all_reduce(std::span(all));
    for (double& sum : all) sum /= static_cast<double>(shape->total_rows);
    return all;
  }

  void choose_scales(Step& step) {
    std::ranges::fill(mean, 0);
    const std::vector<double> about_zero = moments(step);
    std::copy_n(about_zero.begin(), shape->columns, mean.begin());
    const std::vector<double> about_mean = moments(step);
    for (std::size_t j = 0; j < shape->columns; ++j) {
      const double square = about_mean[shape->columns + j];
      if (!std::isfinite(square))
        refuse("the squares of feature '" + (*names)[j] + "' overflow; scale it down");
      // The second pass fixes the rounding of the first, which would give a constant a spread.
      mean[j] += about_mean[j];
      const double variance = square - about_mean[j] * about_mean[j];
      const bool constant = variance <= 1e-9 * square;
      scale[j] = constant ? 1 : std::sqrt(*standardize ? variance : variance + 4 * *l2);
    }
    *search = understudy::Minimizer(shape->columns + 1);
  }

  // The gradient by the unscaled weights and the intercept, then the loss and the rows that are
  // right.
  void add_losses() {
    const std::size_t d = shape->columns;
    Array<double> weights(search->point());
    for (std::size_t j = 0; j < d; ++j) weights[j] /= scale[j];
    const auto x = values->read(), centre = mean.read(), w = weights.read();
    const auto code = class_of->read();
    const auto yes = std::ranges::find(*own_classes, *positive) - own_classes->begin();
    totals.add(understudy::sum_arrays(
        shape->rows, d + 3, UNDERSTUDY_KERNEL(std::size_t row, View<double> sums) {
          const auto feature = [&](std::size_t j) { return x[row * d + j] - centre[j]; };
          const double score =
              w[d] + understudy::sum_terms(d, [&](std::size_t j) { return feature(j) * w[j]; });
          const double sign = code[row] == yes ? 1 : -1;
          const understudy::Loss loss = understudy::logistic_loss(sign * score);
          for (std::size_t j = 0; j < d; ++j) sums[j] += sign * loss.slope * feature(j);
          sums[d] += sign * loss.slope;
          sums[d + 1] += loss.value;
          sums[d + 2] += (score > 0) == (sign > 0) ? 1 : 0;
        }));
  }

  bool advance() {
    const std::size_t d = shape->columns;
    const std::vector<double> tried = search->point();
    std::vector<double> gradient(d + 1, average(d));
    double objective = average(d + 1);
    for (std::size_t j = 0; j < d; ++j) {
      const double weight = tried[j] * to_weight(j);
      objective += *l2 / 2 * weight * weight;
      gradient[j] = average(j) / scale[j] + *l2 * weight * to_weight(j);
    }
    const bool more = search->advance(objective, gradient, *tolerance);
    objective_gauge.set(search->value());
    if (search->best() == tried) *accuracy = average(d + 2);
    return more;
  }

  double average(std::size_t at) const {
    return (*totals)[at] / static_cast<double>(shape->total_rows);
  }
  double to_weight(std::size_t j) const { return *standardize ? 1 : 1 / scale[j]; }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw understudy::InputError(input.path() + ": " + cause);
  }
};
