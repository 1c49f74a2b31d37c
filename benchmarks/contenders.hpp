// The programs that the benchmarks run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/plain_pagerank.hpp"
#include "benchmarks/suite.hpp"

namespace understudy::benchmarks {

/// Seconds.
struct Timing {
  double load = 0;
  double compute = 0;
  double whole = 0;       ///< From the start of the program to its exit.
  double recovering = 0;  ///< What the slowest restarted worker spent on its restore and replay.
  std::size_t recoveries = 0;
};

class Contenders {
 public:
  explicit Contenders(Settings settings);
  Contenders(const Contenders&) = delete;
  Contenders& operator=(const Contenders&) = delete;
  ~Contenders();

  /// Throws unless its result is the plain loop's.
  Timing understudy(const std::vector<std::string>& options) const;
  Timing gapbs() const;
  /// libgrape-lite at its best: `--opt`, one rank, a thread for each core.
  Timing grape() const;
  double plain_loop() { return plain_.run(settings_.rounds); }

 private:
  Settings settings_;
  PlainPageRank plain_;
  std::filesystem::path scratch_;
};

}  // namespace understudy::benchmarks
