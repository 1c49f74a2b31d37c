// A round of k-means with 64 clusters in doubles, against scikit-learn's. A round's time is that of
// a fit of 21 rounds less that of a fit of one, over 20, so loading and seeding do not count.
#include <fmt/core.h>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kClusters = 64;
constexpr int kKmeansRounds = 20;
constexpr const char* kSklearn = "scikit-learn, lloyd";

Reading fit(Suite& suite, int rounds, const Words& options) {
  const std::string centres = suite.runner.file("centres.tsv");
  Reading reading = suite.runner.understudy(
      {.job = {"kmeans", suite.inputs.table_path(), "--label=label", "--restarts=1",
               "--tolerance=0", fmt::format("--clusters={}", kClusters),
               fmt::format("--iterations={}", rounds), "--output=model=" + centres},
       .options = options});
  reading["inertia"] = reading.at("/result/inertia");
  check_clusters(suite.inputs.table(), suite.runner.file("result.tsv"), centres,
                 reading["inertia"]);
  return reading;
}

Reading understudy_round(Suite& suite, const Words& options) {
  Reading all = fit(suite, 1 + kKmeansRounds, options);
  if (!options.empty()) return all;  // Without fault tolerance, only the whole fit is compared.
  const Reading first = fit(suite, 1, options);
  all["a round"] = (all.at("compute") - first.at("compute")) / (all.at("/result/iterations") - 1);
  return all;
}

Reading sklearn_round(Suite& suite) {
  const PlainTable& table = suite.inputs.table();
  const Path doubles = made_once(suite.inputs.folder() / "table.doubles", [&](std::ostream& file) {
    file.write(reinterpret_cast<const char*>(table.values.data()),
               std::ssize(table.values) * std::streamsize{sizeof(double)});
  });
  run_python(suite, "sklearn_kmeans.py",
             {doubles, std::to_string(table.columns), std::to_string(kClusters),
              std::to_string(kKmeansRounds)});
  return {{"a round", suite.runner.printed("seconds:")[0]},
          {"inertia", suite.runner.printed("inertia:")[0]}};
}

}  // namespace

void measure_kmeans(Suite& suite) {
  const PlainTable& table = suite.inputs.table();
  const Comparison times = suite.compare_tolerance(
      fmt::format("kmeans: {} rows by {}, {} clusters; seconds", table.rows(), table.columns,
                  kClusters),
      Words{"a round"} + kTimes + Words{"inertia"},
      [&](const Words& options) { return understudy_round(suite, options); },
      {{kSklearn, [&] { return sklearn_round(suite); }, missing_module(suite, "sklearn")}});
  // They start from different centres, and so end near each other but not alike.
  if (std::abs(times.ratio(kTolerant, kSklearn, "inertia").value - 1) > 0.01) {
    throw std::runtime_error("the inertia is more than 1% from scikit-learn's");
  }
  suite.scores.score("kmeans, a round: scikit-learn / understudy",
                     times.ratio(kSklearn, kTolerant, "a round"), at_least(1.5));
  suite.score_tolerance("kmeans", times);
}

}  // namespace understudy::benchmarks
