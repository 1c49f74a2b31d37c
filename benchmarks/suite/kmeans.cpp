#include "benchmarks/suite/kmeans.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "benchmarks/measure.hpp"

namespace understudy::benchmarks {
namespace {

using Path = std::filesystem::path;

struct Fit {
  double seconds = 0;
  double inertia = 0;
  double rounds = 0;
};

// Uniform points have no clusters, so neither program settles before its last round.
void write_table(const KMeansSettings& table) {
  std::filesystem::create_directories(table.folder);
  std::ofstream text(Path(table.folder) / "table.csv");
  std::ofstream doubles(Path(table.folder) / "table.doubles", std::ios::binary);
  std::mt19937_64 random(1);
  std::vector<double> values(table.columns);
  for (std::size_t row = 0; row < table.rows; ++row) {
    std::string line;
    for (double& value : values) {
      const std::uint64_t digits = random() % 9000 + 1000;
      value = static_cast<double>(digits) / 10'000;
      line.append("0.").append(fmt::format_int(digits).c_str()).append(",");
    }
    line.back() = '\n';
    text << line;
    doubles.write(reinterpret_cast<const char*>(values.data()),
                  std::ssize(values) * std::streamsize{sizeof(double)});
  }
  if (!text.flush() || !doubles.flush())
    throw std::runtime_error("cannot write to " + table.folder);
}

Fit understudy_fit(const Settings& settings, const KMeansSettings& table, int rounds) {
  const Path folder = table.folder;
  const std::string cores = std::to_string(settings.cores);
  time_program({settings.program, "run", "kmeans", folder / "table.csv", "--fresh", "--restarts=1",
                "--tolerance=0", fmt::format("--clusters={}", table.clusters),
                fmt::format("--iterations={}", rounds), "--workers=" + cores,
                "--processes=" + cores, "--threads=1", "--run-dir", folder / "run", "--report",
                folder / "report.json", "-o", folder / "clusters.npy"},
               folder / "log");
  const auto report = nlohmann::json::parse(std::ifstream(folder / "report.json"));
  return {report.at("seconds").at("compute"), report.at("result").at("inertia"),
          report.at("result").at("iterations")};
}

// Seeding is the same in both fits, and so drops out.
Fit understudy_round(const Settings& settings, const KMeansSettings& table) {
  const Fit first = understudy_fit(settings, table, 1);
  const Fit all = understudy_fit(settings, table, 1 + settings.rounds);
  return {(all.seconds - first.seconds) / (all.rounds - first.rounds), all.inertia};
}

Fit sklearn_round(const Settings& settings, const KMeansSettings& table) {
  const Path log = Path(table.folder) / "log";
  time_program(
      {"/usr/bin/env", fmt::format("OMP_NUM_THREADS={}", settings.cores), table.python, "-Wignore",
       SKLEARN_SCRIPT, Path(table.folder) / "table.doubles", std::to_string(table.columns),
       std::to_string(table.clusters), std::to_string(settings.rounds), table.algorithm},
      log);
  Fit fit;
  if (!(std::ifstream(log) >> fit.seconds >> fit.inertia)) {
    throw std::runtime_error("scikit-learn printed no figures; see " + log.string());
  }
  return fit;
}

}  // namespace

void compare_kmeans(const Settings& settings, const KMeansSettings& table) {
  write_table(table);
  Samples ours;
  Samples theirs;
  for (int turn = 0; turn < settings.turns; ++turn) {
    const Fit own = understudy_round(settings, table);
    const Fit other = sklearn_round(settings, table);
    // They start from different centres, and so end near each other but not alike.
    if (!(std::abs(own.inertia / other.inertia - 1) < 0.01)) {
      throw std::runtime_error(
          fmt::format("the inertias differ: {} and {}", own.inertia, other.inertia));
    }
    ours.add(own.seconds);
    theirs.add(other.seconds);
  }
  fmt::print("{} rows by {}, {} clusters, {} cores; seconds a round, median of {} turns\n",
             table.rows, table.columns, table.clusters, settings.cores, settings.turns);
  fmt::print("{:30}{}\n{:30}{}\n", "understudy", ours.describe(),
             "scikit-learn, " + table.algorithm, theirs.describe());
  fmt::print("{:30}{:.2f}\n", "scikit-learn / understudy", theirs.median() / ours.median());
}

}  // namespace understudy::benchmarks
