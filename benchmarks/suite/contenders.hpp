// The programs that the benchmarks run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/suite/plain_graph.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

/// Seconds.
struct Timing {
  double load = 0;
  double compute = 0;
  double whole = 0;       ///< From the start of the program to its exit.
  double recovering = 0;  ///< What the slowest restarted worker spent on its restore and replay.
  std::size_t recoveries = 0;
  std::string report;  ///< Understudy's.
};

class Contenders {
 public:
  explicit Contenders(Settings settings);
  Contenders(const Contenders&) = delete;
  Contenders& operator=(const Contenders&) = delete;
  ~Contenders();

  const PlainGraph& graph() const { return plain_; }

  /// Makes `job` the one that they run, and runs its plain loop. Returns the seconds that took.
  double plain_loop(const std::string& job);

  void set_rounds(int rounds) { settings_.rounds = rounds; }

  /// Throws unless its result is the plain loop's. `program` stands in for that of the settings.
  Timing understudy(const std::vector<std::string>& options, const std::string& program = "") const;
  Timing gapbs() const;
  /// libgrape-lite at its best: `--opt`, one rank, a thread for each core.
  Timing grape() const;

 private:
  int rounds() const { return job_ == "cdlp" ? settings_.cdlp_rounds : settings_.rounds; }

  Settings settings_;
  PlainGraph plain_;
  std::string job_;
  std::vector<double> expected_;
  std::filesystem::path scratch_;
};

}  // namespace understudy::benchmarks
