// Times, and programs to time.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace understudy::benchmarks {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The values of one figure in all the turns.
class Samples {
 public:
  void add(double value);
  double median() const;
  /// As "median (least to most)".
  std::string describe() const;

 private:
  std::vector<double> sorted_;
};

/// Runs a program to its end, with all that it prints going to the file `log`. Returns the seconds
/// that it took, or throws if it failed.
double time_program(std::vector<std::string> command, const std::string& log);

}  // namespace understudy::benchmarks
