// Runs programs, one at a time, in a scratch folder.
#pragma once

#include <filesystem>
#include <string>

#include "base/files/scratch_folder.hpp"
#include "benchmarks/measure.hpp"
#include "benchmarks/suite/scoreboard.hpp"

namespace understudy::benchmarks {

using Path = std::filesystem::path;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// A command line of `understudy run`.
struct Run {
  Words job;            ///< Its name, input and parameters.
  Words options;        ///< They override the layout, and fault tolerance, which is on.
  std::string program;  ///< In place of `understudy`.
  std::string result = "result.tsv";
  bool measure_memory = false;  ///< Gives the figure "peak MB", and spoils the times.
};

class Runner {
 public:
  /// Makes its folder within `parent`, and has the runs keep their registry there. Call it before
  /// any thread starts. Before each program, it touches and frees `warm_bytes` of memory.
  Runner(const Path& parent, std::string program, int cores, std::size_t warm_bytes);

  /// Understudy's processes, each with one worker and one thread, and the peers' threads or ranks.
  int cores() const { return cores_; }
  /// A file of the last or the next program. Each program starts with none.
  std::string file(const std::string& name) const { return scratch_ / "program" / name; }
  /// Every value that the last program printed on a line that starts with `label`. Never empty.
  std::vector<double> printed(const std::string& label) const;

  /// Gives "whole": the seconds from its start to its exit. Throws if it fails.
  Reading program(const Words& command, bool measure_memory = false) const;
  /// Also gives "load" and "compute", and every number of the report, as in "/result/inertia".
  Reading understudy(const Run& run) const;

  /// Removes the last program's files.
  void sweep() const;

 private:
  void warm_memory() const;

  std::string program_;
  int cores_;
  std::size_t warm_bytes_;
  engine::ScratchFolder scratch_;
};

}  // namespace understudy::benchmarks
