// Logistic regression from a sparse LIBSVM file to a model, beside scikit-learn, whose time to
// start Python and to import does not count. The features are as skewed as the words of a text.
#include <fmt/ostream.h>

#include <random>
#include <set>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kValuesPerRow = 16;
constexpr const char* kSparseL2 = "1e-4";
constexpr const char* kSparsePeer = "scikit-learn, lbfgs";

void write_sparse_table(std::ostream& file, int rows, int columns) {
  std::mt19937_64 random(1);
  const auto uniform = [&] { return static_cast<double>(random() >> 11U) * 0x1p-53; };
  for (int row = 0; row < rows; ++row) {
    std::set<int> indices;
    while (indices.size() < kValuesPerRow)
      indices.insert(1 + static_cast<int>(columns * std::pow(uniform(), 3)));
    std::string cells;
    double score = 4 * uniform() - 2;
    for (const int index : indices) {
      const double value = uniform();
      score += value * (index % 5 - 2);
      cells += fmt::format(" {}:{:.4f}", index, value);
    }
    fmt::print(file, "{}{}\n", score > 0 ? 1 : 0, cells);
  }
}

// Returns the peak memory in MB.
Figure compare_sparse(Suite& suite, int rows, int columns) {
  const std::string shape = fmt::format("{} by {}", rows, columns);
  const Path table =
      made_once(suite.inputs.folder() / fmt::format("sparse{}.svm", rows),
                [&](std::ostream& file) { write_sparse_table(file, rows, columns); });
  const auto fit = [&](bool measure_memory) {
    Reading reading = suite.runner.understudy(
        {.job = {"logreg", table, "--l2", kSparseL2}, .measure_memory = measure_memory});
    reading["objective"] = reading.at("/result/objective");
    return reading;
  };
  const auto run_peer = [&] {
    run_python(suite, "sklearn_logreg.py", {table, kSparseL2});
    return Reading{{"whole", suite.runner.printed("seconds:")[0]},
                   {"objective", suite.runner.printed("objective:")[0]}};
  };
  const Comparison times =
      suite.compare("sparse logreg, " + shape + "; seconds", {"whole", "objective"},
                    {{kTolerant, [&] { return fit(false); }},
                     {kSparsePeer, run_peer, missing_module(suite, "sklearn")}});
  const double ratio = times.ratio(kTolerant, kSparsePeer, "objective").value;
  if (ratio > 1 + 1e-9 || ratio < 0.9)
    throw std::runtime_error("the objective is above scikit-learn's, or far below it");
  suite.scores.score("sparse logreg, " + shape + ", file to model: understudy / scikit-learn",
                     times.ratio(kTolerant, kSparsePeer, "whole"), at_most(1));
  Figure peak{fit(true).at("peak MB")};
  suite.scores.score("sparse logreg, " + shape + ", peak MB", peak);
  return peak;
}

}  // namespace

void measure_sparse(Suite& suite) {
  const int rows = suite.size(20'000, 50);
  const Figure small = compare_sparse(suite, rows, 5 * rows);
  const Figure large = compare_sparse(suite, 10 * rows, 50 * rows);
  suite.scores.score("sparse logreg, memory for 10 times the values and 100 times the cells",
                     large / small, at_most(10));
}

}  // namespace understudy::benchmarks
