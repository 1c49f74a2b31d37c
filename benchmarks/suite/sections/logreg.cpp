// Logistic regression to its optimum, with and without fault tolerance.
#include <fmt/core.h>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_logreg(Suite& suite) {
  constexpr double kL2 = 1e-4;
  const PlainTable& table = suite.inputs.table();
  const Words job{"logreg", suite.inputs.table_path(), "--label=label",
                  fmt::format("--l2={}", kL2)};
  const Comparison times = suite.compare_tolerance(
      fmt::format("logreg: {} rows by {}; seconds", table.rows(), table.columns), kTimes,
      [&](const Words& options) {
        Reading reading = suite.runner.understudy({job, options});
        check_coefficients(table, suite.runner.file("result.tsv"), kL2);
        return reading;
      });
  suite.score_tolerance("logreg", times);
}

}  // namespace understudy::benchmarks
