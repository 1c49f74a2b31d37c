// Turns a run's events into the progress messages that the user sees.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

class ProgressPrinter {
 public:
  /// Takes whole lines, with their ends.
  using Sink = std::function<void(const std::string& lines)>;

  struct Style {
    bool quiet = false;      ///< Only warnings and errors are shown.
    bool live = false;       ///< A `LiveLine` shows the supersteps.
    std::string program;     ///< As it was typed; empty if it has no commands to suggest.
    bool fresh = false;      ///< The command has --fresh, with which it would not resume.
    bool by_resume = false;  ///< The command is `resume`, which may have started a new run.
  };

  ProgressPrinter(Sink sink, Style style) : sink_(std::move(sink)), style_(std::move(style)) {}

  void add(std::string_view event_line);

 private:
  using Json = nlohmann::ordered_json;

  /// The workers that one failure took down, which are reported in one line.
  struct Failure {
    std::vector<std::uint32_t> workers;  ///< The culprit first, if there is one.
    std::string what;
    bool has_culprit = false;
  };

  void on_start(const Json& event);
  void on_superstep(const Json& event);
  void on_failure(const Json& event);
  void on_recovery(const Json& event);
  void on_end(const Json& event);
  std::string what_is_kept(const Json& end) const;
  void advise(const Json& end) const;
  std::string command_on_run(const char* verb, const Json& end) const;
  void print_failure();
  std::string summary(const Json& end) const;

  void inform(const std::string& text) const;
  void alert(const std::string& text) const;

  Sink sink_;
  Style style_;
  std::uint64_t expected_supersteps_ = 0;
  std::optional<Failure> pending_failure_;
  std::uint32_t workers_ = 0;
  std::string output_;
  std::uint64_t supersteps_ = 0;
  std::uint64_t recoveries_ = 0;
  double last_progress_line_ = 0;
  std::string gauges_;  ///< Their latest values, as text.
};

}  // namespace understudy::engine
