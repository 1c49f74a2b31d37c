// Logistic regression: the minimum of mean log-loss + l2 / 2 * |w|^2, by L-BFGS with one pass over
// the rows in each superstep. More than two classes are fitted together, by the softmax. It always
// searches over centred and scaled features, which takes far fewer steps; --standardize decides
// only which weights are penalised and written.
#pragma once
#include <algorithm>
#include <cstring>

#include "logistic_pass.hpp"
#include "logreg_model.hpp"
#include "moments.hpp"
#include "understudy/actor.hpp"

struct LogReg : understudy::Actor<> {
  static constexpr const char* kSummary = "Fits a logistic regression to a table of classes";
  Input input{this, "table", "A CSV, TSV, LIBSVM or Parquet table"};
  Input saved{this, "model", "Predict the classes of the rows with this model", Input::kOptional};
  NamedOutput model{this, "model", "Each feature's mean, scale and coefficient"};
  Parameter<std::string> label{this, "label", "", "The column of classes, by name or number"};
  Parameter<double> l2{this, "l2", 0.01, "Strength of the L2 penalty", {0, 1e100}};
  Parameter<bool> standardize{this, "standardize", false, "Give features mean 0 and variance 1"};
  Parameter<int> iterations{this, "iterations", 10'000, "Most passes over the rows",
                            {1},  kChangeable};
  Parameter<double> tolerance{this,   "tolerance", 1e-9, "Gradient at which to stop",
                              {0, 1}, kChangeable};

  Features features{this, "values"};
  const Constant<Shape>& shape = features.shape;
  Constant<std::vector<std::string>> own_classes{this, "own_classes"};  // In the order of the rows.
  // Each row's place among those, in one byte if they are at most 256, and else in four.
  Constant<Array<std::uint8_t>> class_of{this, "class_of"};
  State<std::string> positive{this, "positive"};  // The last of `all_classes`.
  State<std::vector<std::string>> all_classes{this, "all_classes"};
  ArrayState<double> mean{this, "mean"}, scale{this, "scale"};
  State<understudy::Minimizer> search{this,
                                      "search"};  // Each output's scaled weights and intercept.
  // Without a penalty: the objective and the weights when the gradient first became small.
  State<std::pair<double, std::vector<double>>> near_end{this, "near_end"};
  State<double> accuracy{this, "accuracy"};
  State<bool> separable{this, "separable"};
  Gauge objective_gauge{this, "objective"};
  Gather<std::string> classes{this, "classes"};
  ArraySum<double> totals{this, "totals"};
  Predictions predictions{this};
  std::optional<LogisticPass> pass;
  Array<std::uint32_t> right;  // Each row's place among `all_classes`.

  bool accepts_top() const override { return false; }

  void load(Loading& loading) override {
    if (saved.given()) return predictions.load(loading, input, saved, *label);
    Agreement agreement(loading);
    read_rows(agreement);
    agreement.keep();
  }
  bool reload(Reloading& reloading) override {
    Agreement agreement(reloading.kept(worker()));
    read_rows(agreement);
    return true;
  }

  void prepare() override {
    pass.emplace(features);
    if (all_classes->empty() && !positive->empty()) {  // A checkpoint of release 1.0.
      *all_classes = {"", *positive};
      for (const std::string& name : *own_classes) (*all_classes)[name == *positive ? 1 : 0] = name;
    }
    if (!all_classes->empty()) number_rows();
  }

  void superstep(Step& step) override {
    if (saved.given()) {
      predictions.score(step);
      return step.halt();
    }
    if (step.number() == 0) {
      for (const std::string& name : *own_classes) classes.add(name);
      return;
    }
    if (step.number() == 1) return list_classes();
    if (step.number() == 2) {
      choose_scales(step);
    } else if (const bool more = advance(); !more || step.number() - 2 >= *iterations) {
      if (more && worker() == 0) step.log("stopped by --iterations before the optimum was reached");
      if (*l2 == 0) warn_if_separable(step);
      return step.halt();
    }
    totals.add(losses_at(search->point()));
  }

  void finish(Output& output) override {
    if (saved.given()) {
      if (worker() == 0 && output.to(model).wanted()) LogisticModel(saved).write(output.to(model));
      return predictions.write(output, input, *label);
    }
    if (worker() != 0) return;
    for (std::size_t k = 0; k < outputs(); ++k) write_output(output, k);
    output.result("objective", search->value());
    output.result("accuracy", *accuracy);
    output.result("classes", static_cast<double>(all_classes->size()));
    if (*l2 == 0) output.result("separable", *separable ? 1 : 0);
  }

  void read_rows(Agreement& agreement) {
    DoubleRows rows = input.rows({*label});
    if (rows.labels.size() != rows.shape.rows) refuse("name the column of classes with --label");
    std::vector<std::string> found;
    std::map<std::string, std::uint32_t> places;
    for (const std::string& name : rows.labels) {
      if (places.try_emplace(name, found.size()).second) found.push_back(name);
    }
    const std::size_t bytes = found.size() <= 256 ? 1 : 4;
    Array<std::uint8_t> codes(rows.shape.rows * bytes);
    for (std::size_t row = 0; row < rows.shape.rows; ++row)
      std::memcpy(&codes[row * bytes], &places[rows.labels[row]], bytes);
    own_classes.set(std::move(found));
    class_of.set(std::move(codes));
    std::vector<std::uint32_t> used = drop_unused_columns(rows, agreement);
    features.set(std::move(rows), std::move(used));
    mean.resize(shape->columns);
    scale.resize(shape->columns);
  }

  void list_classes() {
    *all_classes = in_order_of_classes({classes->begin(), classes->end()});
    const std::size_t count = all_classes->size();
    if (std::ranges::count(*all_classes, "") != 0) refuse("a row has an empty label");
    if (count == 1)
      refuse("logreg needs two classes or more, but every label is '" + all_classes->front() + "'");
    if (count > 100 && 2 * count > shape->total_rows) {
      refuse("its " + std::to_string(shape->total_rows) + " rows have " + std::to_string(count) +
             " different labels, which look like ids or measurements, and not like classes");
    }
    *positive = all_classes->back();
    number_rows();
  }

  void number_rows() {
    std::map<std::string, std::uint32_t> places;
    for (const std::string& name : *all_classes) places.try_emplace(name, places.size());
    std::vector<std::uint32_t> place_of_own;
    for (const std::string& name : *own_classes) place_of_own.push_back(places.at(name));
    right.resize(shape->rows);
    for (std::size_t row = 0, bytes = own_classes->size() <= 256 ? 1 : 4; row < shape->rows;
         ++row) {
      std::uint32_t code = 0;
      std::memcpy(&code, &(*class_of)[row * bytes], bytes);
      right[row] = place_of_own[code];
    }
  }

  void choose_scales(Step& step) {
    const Moments moments =
        find_moments(features.is_sparse() ? features.on_host() : features.read(), *shape,
                     [&](std::vector<double>& sums) { step.all_reduce(std::span(sums)); });
    for (std::size_t j = 0; j < shape->columns; ++j) {
      const double variance = moments.variance[j];
      if (variance == HUGE_VAL)
        refuse("the squares of feature '" + (*features.names)[j] + "' overflow; scale it down");
      mean[j] = moments.mean[j];
      scale[j] = variance == 0 ? 1 : std::sqrt(*standardize ? variance : variance + 4 * *l2);
    }
    *search = understudy::Minimizer(outputs() * (shape->columns + 1));
  }

  std::vector<double> losses_at(const std::vector<double>& point) {
    Array<double> weights(point);
    const double* const unit = std::as_const(scale).data();
    for (double* own = weights.begin(); own != weights.end(); own += shape->columns + 1) {
      for (std::size_t j = 0; j < shape->columns; ++j) own[j] /= unit[j];
    }
    return pass->run(std::move(weights), mean, right);
  }

  bool advance() {
    const std::size_t d = shape->columns;
    const std::vector<double> tried = search->point();
    const double* const unit = std::as_const(scale).data();
    std::vector<double> gradient(tried.size());
    double squares = 0;
    for (std::size_t first = 0; first < tried.size(); first += d + 1) {
      for (std::size_t j = 0; j < d; ++j) {
        const double to_weight = *standardize ? 1 : 1 / unit[j];
        const double weight = tried[first + j] * to_weight;
        squares += weight * weight;
        gradient[first + j] = average(first + j) / unit[j] + *l2 * weight * to_weight;
      }
      gradient[first + d] = average(first + d);
    }
    const double objective = average(tried.size()) + *l2 / 2 * squares;
    const bool more = search->advance(objective, gradient, *tolerance);
    objective_gauge.set(search->value());
    if (search->best() != tried) return more;
    *accuracy = average(tried.size() + 1);
    const auto is_small = [](double slope) { return std::abs(slope) < 1e-5; };
    if (*l2 == 0 && near_end->second.empty() && std::ranges::all_of(gradient, is_small))
      *near_end = {objective, tried};
    return more;
  }

  // Where some classes can be separated, the weights still grow after the gradient has become
  // small. Going as far again then costs nothing, whereas beyond an optimum the loss would rise.
  void warn_if_separable(Step& step) {
    std::vector<double> beyond = search->best();
    double growth = 0;
    for (std::size_t at = 0; at < near_end->second.size(); ++at) {
      growth = std::max(growth, std::abs(beyond[at] - near_end->second[at]));
      beyond[at] += beyond[at] - near_end->second[at];
    }
    const double loss =
        step.all_reduce(losses_at(beyond)[beyond.size()]) / static_cast<double>(shape->total_rows);
    *separable = *accuracy == 1 || (growth > 0.01 && loss - search->value() <
                                                         0.2 * (near_end->first - search->value()));
    if (!*separable || worker() != 0) return;
    step.log(
        "warning: the features separate some classes perfectly, so there is no optimum and the "
        "coefficients grow without limit; give --l2 a value above 0");
  }

  void write_output(Output& output, std::size_t k) {
    const double* const best = &search->best()[k * (shape->columns + 1)];
    const auto write = [&](const std::string& name, const LogisticModel::Term& term) {
      if (outputs() == 1) output.write_row({"feature", "coefficient"}, name, term.coefficient);
      if (outputs() > 1)
        output.write_row({"feature", "coefficient", "class"}, name, term.coefficient,
                         (*all_classes)[k]);
      LogisticModel::write_term(output.to(model), name, term, *all_classes, k);
    };
    double intercept = best[shape->columns];
    for (std::size_t j = 0; j < shape->columns && !*standardize; ++j)
      intercept -= best[j] / scale[j] * mean[j];
    write(kIntercept, {0, 1, intercept});
    features.for_each_column([&](const std::string& name, std::optional<std::size_t> j) {
      if (!j) return write(name, {});
      *standardize ? write(name, {mean[*j], scale[*j], best[*j]})
                   : write(name, {0, 1, best[*j] * (1 / scale[*j])});
    });
  }

  std::size_t outputs() const { return all_classes->size() == 2 ? 1 : all_classes->size(); }
  double average(std::size_t at) const {
    return (*totals)[at] / static_cast<double>(shape->total_rows);
  }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw understudy::InputError(input.shown_name() + ": " + cause);
  }
};
