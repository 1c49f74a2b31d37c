// The folder in which an end-to-end test runs jobs, and what it checks of them again and again.
#pragma once

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tests/end_to_end/running.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {

using Workers = std::vector<int>;

inline const std::string kMixer = "mixer --workers 4";
inline const std::string kInPairs = kMixer + " --processes 2";

/// A command is what follows `run`, as the shell reads it: of `understudy` for a graph job,
/// else of the program in jobs.cpp. Its result goes to out.tsv unless it has a `-o` of its own.
class Bench {
 public:
  /// `through` is the start of a command that runs the rest, such as `env NAME=VALUE`.
  std::unique_ptr<Running> start(const std::string& command, const std::string& through = "");
  /// If the run succeeds with an injected fault that fails a worker, it checks that one has failed.
  Ended run(const std::string& command);
  /// A line for the shell, in which $U is `understudy`, $T the program in jobs.cpp, and ${E}1 to
  /// ${E}3 those in editions.cpp.
  std::unique_ptr<Running> start_shell(const std::string& line);
  Ended shell(const std::string& line) { return start_shell(line)->wait(); }

  /// Starts the command and returns once each of `workers` waits at `place`: see jobs.cpp.
  std::unique_ptr<Running> start_held(const std::string& command, const std::string& place,
                                      int workers = 4);
  void hold(const std::string& place) const;
  void await_held(const std::string& place, int workers = 4) const;
  void release(const std::string& place) const { remove(folder / ("hold-" + place)); }

  /// The result of a job in one process, with nothing stored and nothing going wrong.
  static const std::string& undisturbed(const std::string& job);
  /// Checks that the run succeeded with that result and left no file of its own; removes out.tsv.
  void expect_right(const Ended& ended, const std::string& job) const;
  /// Checks the exit status, that the message holds each of `words`, and that there is no output.
  void expect_error(const Ended& ended, int status, const std::vector<std::string>& words) const;

  /// Makes the jobs keep a trace from here on.
  void begin_trace() const { folder.write("trace", ""); }
  /// By the trace, the workers that computed some superstep more than once.
  Workers repeaters() const;

  /// Writes a seeded random edge list, the same each time, as graph.txt.
  void write_graph() const;

  std::string output() const { return read_text(folder / "out.tsv"); }
  /// The regular files below a sub-folder, sorted.
  std::vector<std::filesystem::path> files_in(const std::string& name) const;
  /// Those in the state folder, but for the registry and the records.
  std::vector<std::filesystem::path> left_at_home() const;

  /// The page that a run serves under --metrics.
  std::string metrics_on(const std::string& port);

  /// What `understudy WORDS --json` writes. It checks that the command succeeds.
  Json ask(const std::string& words);

  TemporaryFolder folder;

 private:
  TemporaryFolder records_;
  int runs_ = 0;
};

/// The ports on which the processes listen. It checks that each is bound to 127.0.0.1.
std::vector<std::uint16_t> loopback_ports_of(const std::set<pid_t>& processes);

/// The rest of the line after `lead` in a run's messages, such as a command that it advises.
std::string text_after(const Ended& ended, const std::string& lead);

/// The rows of a TSV result.
std::map<std::int64_t, double> rows_of(const std::string& text);

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace understudy::testing
