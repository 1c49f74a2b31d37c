// k-means by Lloyd's rounds, from several starts of which the best is kept. A start is seeded by
// k-means|| (Bahmani and others, 2012): a few passes sample rows that are far from the sample so
// far, and k-means++ chooses the centres among them.
#pragma once
#include <algorithm>
#include <numeric>

#include "understudy/actor.hpp"
#include "understudy/clustering.hpp"
#include "understudy/row_ids.hpp"

struct KMeans : understudy::Actor<> {
  static constexpr const char* kSummary = "Groups the rows of a table around K centres";
  Input input{this, "table", "A CSV, TSV or LIBSVM table"};
  NamedOutput model{this, "model", "The centres, one per row"};
  Parameter<int> clusters{this, "clusters", 8, "Number of clusters", {1}};
  Parameter<std::string> label{this, "label", "", "A column to leave out, by name or number"};
  Parameter<std::optional<int>> restarts{
      this, "restarts", {}, "Starts to try (default: 2 to 50, by table size)", {1}};
  Parameter<int> iterations{this, "iterations", 300, "Most rounds per start", {0}, kChangeable};
  Parameter<double> tolerance{this,   "tolerance", 1e-6, "Stop below this relative gain",
                              {0, 1}, kChangeable};
  Random random{this};

  enum Phase { kBegin, kWeigh, kSample, kMove, kRefill };
  static constexpr int kSamplePasses = 3;
  Constant<Shape> shape{this, "shape"};
  Constant<Array<double>> points{this, "points"};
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

  void load(Loading& /*loading*/) override {
    Table table = input.table(*label);
    if (table.shape.total_rows < k()) {
      throw understudy::InputError(input.path() + ": more clusters (" + std::to_string(k()) +
                                   ") than rows (" + std::to_string(table.shape.total_rows) +
                                   "); lower --clusters");
    }
    shape.set(table.shape);
    points.set(std::move(table.values));
    distance.resize(shape->rows);
  }
  void prepare() override { nearest.resize(shape->rows); }

  void superstep(Step& step) override {
    if (*phase == kBegin) {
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
    understudy::assign_to_centres(points->read(), *best, shape->columns, nearest.write(),
                                  distance.write());
    if (const auto ids = understudy::row_ids(*this, input, *label)) {
      output.write({{"id", *ids}, {"cluster", nearest}});
    } else {
      std::vector<std::int64_t> rows(shape->rows);
      std::iota(rows.begin(), rows.end(), shape->first_row + 1);
      output.write({{"row", rows}, {"cluster", nearest}});
    }
    if (worker() == 0) output.to(model).write_array(*best, shape->columns);
    output.result("inertia", *best_inertia);
    output.result("iterations", *best_rounds);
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

  void assign(Phase next) {
    totals.add(understudy::assign_to_centres(points->read(), *centres, shape->columns,
                                             nearest.write(), distance.write()));
    *phase = next;
  }
  void offer(std::size_t row) {
    const double* first = &(*points)[row * shape->columns];
    offered.add({distances()[row], {first, first + shape->columns}});
  }
  std::vector<double> cluster_sizes() const {
    std::vector<double> sizes;
    for (auto at = shape->columns; at < (*totals).size(); at += shape->columns + 1)
      sizes.push_back((*totals)[at]);
    return sizes;
  }
  double inertia() const {
    if (std::isfinite((*totals).back())) return (*totals).back();
    throw understudy::InputError(input.path() +
                                 ": the squared distances overflow; scale the values down");
  }
  const Array<double>& distances() const { return distance; }  // A GPU need not get them back.
  std::size_t k() const { return *clusters; }
  int default_starts() const {
    const double work = static_cast<double>(shape->total_rows * (shape->columns + 16)) * *clusters;
    return static_cast<int>(std::clamp(1e8 / work, 2.0, 50.0));
  }
};
