// k-means by Lloyd's rounds, from several starts of which the best is kept. A start is seeded by
// k-means|| (Bahmani and others, 2012): a few passes sample rows that are far from the sample so
// far, and k-means++ chooses the centres among them.
#pragma once
#include <algorithm>

#include "kmeans_model.hpp"
#include "moments.hpp"
#include "sparse_centres.hpp"
#include "understudy/actor.hpp"
#include "understudy/clustering.hpp"

struct KMeans : understudy::Actor<> {
  static constexpr const char* kSummary = "Groups the rows of a table around K centres";
  Input input{this, "table", "A CSV, TSV, LIBSVM or Parquet table"};
  Input saved{this, "model", "Assign the rows to the centres of this model", Input::kOptional};
  NamedOutput model{this, "model", "The centres, one per row"};
  Parameter<int> clusters{this, "clusters", 8, "Number of clusters", {1}};
  Parameter<std::string> label{this, "label", "", "A column to leave out, by name or number"};
  Parameter<bool> standardize{this, "standardize", false, "Give every feature the variance 1"};
  Parameter<std::optional<int>> restarts{
      this, "restarts", {}, "Starts to try (default: 2 to 50, by table size)", {1}};
  Parameter<int> iterations{this, "iterations", 300, "Most rounds per start", {0}, kChangeable};
  Parameter<double> tolerance{this,   "tolerance", 1e-6, "Stop below this relative gain",
                              {0, 1}, kChangeable};
  Random random{this};

  enum Phase { kBegin, kWeigh, kSample, kMove, kRefill };
  static constexpr int kSamplePasses = 3;
  Features points{this, "points"};
  const Constant<Shape>& shape = points.shape;
  Constant<std::vector<double>> scale{this, "scale",
                                      understudy::kMayBeNew};  // The points' divisors.
  State<std::vector<std::string>> model_names{this, "model_names"};
  State<Phase> phase{this, "phase", kBegin};
  State<int> starts{this, "starts"}, round{this, "round"}, best_rounds{this, "best_rounds"};
  State<std::size_t> empty{this, "empty"};
  State<double> last_inertia{this, "last_inertia"}, best_inertia{this, "best_inertia", HUGE_VAL};
  State<std::vector<double>> centres{this, "centres"}, best{this, "best"};
  ArrayState<double> distance{this, "distance"};
  Array<std::int32_t> nearest;
  Gauge inertia_gauge{this, "inertia"};
  Gather<std::pair<double, std::vector<double>>> offered{this, "offered"};  // Distances and rows.
  ArraySum<double> totals{this, "totals"};

  bool accepts_top() const override { return false; }

  void load(Loading& loading) override {
    if (saved.given()) return load_with_model(loading);
    Agreement agreement(loading);
    read_points(agreement);
    agreement.keep();
  }
  bool reload(Reloading& reloading) override {
    Agreement agreement(reloading.kept(worker()));
    read_points(agreement);
    return true;
  }
  void prepare() override { nearest.resize(shape->rows); }

  void superstep(Step& step) override {
    if (saved.given()) {
      *best_inertia = checked(step.all_reduce(assign_to(*best).back()));
      step.halt();
    } else if (*phase == kBegin) {
      begin();
    } else if (*phase == kWeigh) {
      for (const auto& [far, row] : *offered)
        centres->insert(centres->end(), row.begin(), row.end());
      assign(kSample);
    } else if (*phase == kSample) {
      sample();
    } else if (*phase == kRefill) {
      std::ranges::copy(std::ranges::max(*offered).second, &(*centres)[*empty * shape->columns]);
      assign(kMove);
    } else if (!move()) {
      if (++*starts == restarts->value_or(default_starts())) return step.halt();
      begin();
    }
  }

  void finish(Output& output) override {
    assign_to(*best);
    write_by_row(output, *this, input, {*label, {}, *model_names}, *shape, {{"cluster", nearest}});
    output.result("inertia", *best_inertia);
    if (saved.given() && worker() == 0) KMeansModel::copy(saved, output.to(model));
    if (saved.given()) return;
    if (worker() == 0) KMeansModel::write(output.to(model), points, *best, *scale);
    output.result("iterations", *best_rounds);
  }

  // Distances do not depend on the origin, so --standardize only scales, and zeros stay zeros.
  void read_points(Agreement& agreement) {
    DoubleRows rows = input.rows({*label});
    if (rows.shape.total_rows < k()) {
      throw understudy::InputError(input.shown_name() + ": more clusters (" + std::to_string(k()) +
                                   ") than rows (" + std::to_string(rows.shape.total_rows) +
                                   "); lower --clusters");
    }
    std::vector<std::uint32_t> used = drop_unused_columns(rows, agreement);
    std::vector<double> divisors;
    if (*standardize) {
      auto x = rows.read();
      if (x.is_sparse()) x.width = used.size();
      divisors = find_moments(x, rows.shape, [&](std::vector<double>& sums) {
                   sums = agreement.agree(
                       sums, [](std::vector<double>& total, const std::vector<double>& next) {
                         total.resize(next.size());
                         for (std::size_t at = 0; at < next.size(); ++at) total[at] += next[at];
                       });
                 }).variance;
      for (double& divisor : divisors) divisor = divisor > 0 ? std::sqrt(checked(divisor)) : 1;
    }
    set_points(std::move(rows), std::move(used), std::move(divisors));
  }

  void load_with_model(Loading& loading) {
    KMeansModel fitted(saved);
    set_points(FeatureMatch(input, saved, fitted.names, fitted.features).read(*label, loading), {},
               std::move(fitted.scale));
    *best = std::move(fitted.centres);
    *model_names = std::move(fitted.names);
  }

  void set_points(DoubleRows rows, std::vector<std::uint32_t> used, std::vector<double> divisors) {
    for (std::size_t at = 0; !divisors.empty() && at < rows.values.size(); ++at) {
      rows.values[at] /= divisors[rows.is_sparse() ? rows.columns[at] : at % divisors.size()];
    }
    points.set(std::move(rows), std::move(used));
    scale.set(std::move(divisors));
    distance.resize(shape->rows);
  }

  void begin() {
    centres->clear();
    *round = 0;
    const std::size_t row = random.stream()(0).below(shape->total_rows);
    if (row >= shape->first_row && row < shape->first_row + shape->rows)
      offer(row - shape->first_row);
    *phase = kWeigh;
  }

  void sample() {
    const std::vector<double> sizes = cluster_sizes();
    const std::size_t distinct = sizes.size() - std::ranges::count(sizes, 0);
    if (inertia() == 0 || (++*round > kSamplePasses && distinct >= k())) {
      *centres = understudy::choose_centres(*centres, sizes, k(), random.stream()(0));
      *round = 0;
      *last_inertia = HUGE_VAL;
      return assign(kMove);
    }
    const auto dice = random.stream();
    const double mean_gap = inertia() / (2.0 * *clusters);
    for (std::size_t row = 0; row < shape->rows; ++row) {
      if (dice(shape->first_row + row).uniform() * mean_gap < distances()[row]) offer(row);
    }
    *phase = kWeigh;
  }

  // One of Lloyd's rounds. Returns false if the start is over.
  bool move() {
    const std::vector<double> sizes = cluster_sizes();
    *empty = std::ranges::find(sizes, 0) - sizes.begin();
    inertia_gauge.set(inertia());
    const bool settled = *empty == k() && *last_inertia - inertia() <= *tolerance * inertia();
    if (settled || inertia() == 0 || *round >= *iterations) {
      if (inertia() < *best_inertia)
        std::tie(*best_inertia, *best, *best_rounds) = std::tuple(inertia(), *centres, *round);
      return false;
    }
    ++*round;
    *last_inertia = inertia();
    for (std::size_t at = 0; at < centres->size(); ++at) {
      const std::size_t cluster = at / shape->columns;
      if (sizes[cluster] > 0) (*centres)[at] = (*totals)[at + cluster] / sizes[cluster];
    }
    if (*empty == k()) {
      assign(kMove);
    } else {  // The row that is farthest from its centre becomes the empty cluster's.
      if (shape->rows > 0) offer(std::ranges::max_element(distances()) - distances().begin());
      *phase = kRefill;
    }
    return true;
  }

  std::vector<double> assign_to(const std::vector<double>& places) {
    if (points.is_sparse()) return assign_sparse_points(points, places, nearest, distance);
    return understudy::assign_to_centres(points.values->read(), places, shape->columns,
                                         nearest.write(), distance.write());
  }
  void assign(Phase next) {
    totals.add(assign_to(*centres));
    *phase = next;
  }
  void offer(std::size_t row) {
    const auto cells = points.on_host()[row];
    std::vector<double> point(shape->columns);
    for (std::size_t at = 0; at < cells.size(); ++at) point[cells.column(at)] = cells.value(at);
    offered.add({distances()[row], std::move(point)});
  }
  std::vector<double> cluster_sizes() const {
    std::vector<double> sizes;
    for (auto at = shape->columns; at < (*totals).size(); at += shape->columns + 1)
      sizes.push_back((*totals)[at]);
    return sizes;
  }
  double inertia() const { return checked((*totals).back()); }
  double checked(double squares) const {
    if (std::isfinite(squares)) return squares;
    throw understudy::InputError(input.shown_name() +
                                 ": the squared distances overflow; scale the values down");
  }
  const Array<double>& distances() const { return distance; }  // A GPU need not get them back.
  std::size_t k() const { return *clusters; }
  int default_starts() const {
    const double work = static_cast<double>(shape->total_rows * (shape->columns + 16)) * *clusters;
    return static_cast<int>(std::clamp(1e8 / work, 2.0, 50.0));
  }
};
