// Lets contenders take turns, prints their figures, and holds ratios of those against targets.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/samples.hpp"

namespace understudy::benchmarks {

using Words = std::vector<std::string>;

/// The figures of one run, by name.
using Reading = std::map<std::string, double>;

/// A number, or the reason why there is none.
struct Figure {
  double value = NAN;
  std::string missing;
};

Figure operator/(const Figure& over, const Figure& under);
Figure geometric_mean(std::span<const Figure> figures);

struct Contender {
  std::string name;
  std::function<Reading()> run;  ///< It throws if its result is wrong.
  std::string missing;           ///< If not empty, why it cannot run.
  /// It takes no further turn once it has computed for this many seconds in one.
  double enough_seconds = HUGE_VAL;
};

class Comparison {
 public:
  /// The median over the turns.
  Figure operator()(const std::string& contender, const std::string& figure) const;
  Figure ratio(const std::string& over, const std::string& under, const std::string& figure) const {
    return (*this)(over, figure) / (*this)(under, figure);
  }

 private:
  friend class Scoreboard;

  struct Entry {
    std::string name;
    std::string missing;
    std::map<std::string, Samples> figures;
  };

  void print(const Words& columns) const;

  std::string title_;
  std::vector<Entry> entries_;
};

struct Target {
  enum Kind { kNone, kAbove, kAtLeast, kAtMost };
  Kind kind = kNone;
  double bound = 0;
};

inline Target above(double bound) { return {Target::kAbove, bound}; }
inline Target at_least(double bound) { return {Target::kAtLeast, bound}; }
inline Target at_most(double bound) { return {Target::kAtMost, bound}; }

class Scoreboard {
 public:
  /// Runs each contender once in each turn, so that all meet the same noise, and prints the
  /// figures that `columns` names.
  Comparison compare(const std::string& title, const Words& columns,
                     const std::vector<Contender>& contenders, int turns);

  /// Adds a row to the closing table. Without a target, it is only reported.
  void score(std::string what, Figure figure, Target target = {});

  void print_scores() const;
  void write_json(const std::string& path) const;

 private:
  struct Score {
    std::string target_text() const;
    std::string verdict() const;

    std::string what;
    Figure figure;
    Target target;
  };

  std::vector<Comparison> comparisons_;
  std::vector<Score> scores_;
};

}  // namespace understudy::benchmarks
