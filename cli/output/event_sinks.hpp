// Sends a run's events to the console, the metrics server and --events, --report and --trace.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/background_writer.hpp"
#include "cli/options/arguments.hpp"
#include "cli/output/side_file.hpp"
#include "reports/live_line.hpp"
#include "reports/metrics.hpp"
#include "reports/progress.hpp"
#include "reports/report.hpp"
#include "reports/timeline.hpp"

namespace understudy::engine {

/// Where progress messages go.
struct Console {
  BackgroundWriter& writer;
  bool is_standard_error = false;
  std::string program;  ///< As it was typed; empty if it has no commands.
  bool by_resume = false;
  bool appends_events = false;  ///< To the --events file of the root that this one takes over from.
};

class EventSinks {
 public:
  /// Opens the files of --events, --report and --trace. Throws InputError.
  EventSinks(const Arguments& arguments, const Console& console);
  EventSinks(const EventSinks&) = delete;
  EventSinks& operator=(const EventSinks&) = delete;

  /// Returns where the metrics are served. Throws InputError.
  std::string serve_metrics(const std::string& address);

  /// Takes one line of the event stream. It never blocks on a file.
  void add(const std::string& line);
  /// Leaves the files as they are from here on.
  void close_files();
  /// Waits briefly for the lines so far to be written.
  void flush();
  /// Completes the files, after the last event.
  void finish(const std::string& job);
  /// Waits until all is written, but not for a reader that has stalled.
  void drain(const std::function<bool()>& in_a_hurry);

  std::string report() const { return report_.text(); }

 private:
  BackgroundWriter& console_;
  std::optional<LiveLine> live_;
  ProgressPrinter progress_;
  RunReport report_;
  Timeline timeline_;
  std::optional<Metrics> metrics_;
  std::unique_ptr<SideFile> events_file_;
  std::unique_ptr<SideFile> report_file_;
  std::unique_ptr<SideFile> trace_file_;
};

}  // namespace understudy::engine
