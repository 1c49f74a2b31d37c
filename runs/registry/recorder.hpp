// Records one launch: its entry in the registry, and its events in its record folder.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "base/error.hpp"
#include "base/files/descriptor.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

// The files in a record folder.
inline constexpr const char* kEventsName = "events.jsonl";  ///< A `RollingText`.
inline constexpr const char* kStatusSampleName =
    "pulse.json";                                 ///< A live run's latest status sample.
inline constexpr const char* kLiveName = "live";  ///< A live root has a lock on it.
inline constexpr const char* kStopName = "stop";  ///< A byte for each request to stop.

/// Writes on its own thread, and its failures never fail the run. One thread at a time may use it.
class Recorder {
 public:
  /// `on_stop` is called on that thread for each request to stop.
  Recorder(std::string job, std::function<void()> on_stop);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  /// Returns when all events are written.
  ~Recorder();

  // Each may be left out by a run that ends early.
  void on_request(const RunRequest& request);
  void drop_name_unless_begun();
  void on_job(const JobDescription& job, std::map<std::string, std::string> outputs);
  /// Registers the run, or continues its existing entry.
  void begin(RunId run, const std::filesystem::path& run_dir);

  /// One line of the event stream, with its event's name.
  void add(std::string_view event, const std::string& line);

  /// The latest "pulse" line. Any thread may call it.
  std::string status_sample();

  /// Completes the entry. Returns an error if the run could not be recorded.
  std::optional<Error> end(const RunEnd& end);

  const std::string& id() const { return entry_.id; }
  /// Empty if it could not be made.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  void take_folder();
  void write_until_closed();
  void poll_stop_requests();

  std::function<void()> on_stop_;
  RunEntry entry_;
  std::filesystem::path folder_;
  Descriptor live_;
  std::optional<Error> error_;
  std::size_t stops_ = 0;
  std::jthread registration_;

  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::string lines_;
  std::string status_sample_;
  bool sample_is_new_ = false;
  std::thread writer_;
};

/// Whether a root, on any host, is running the run.
bool is_live(const std::string& id);

}  // namespace understudy::engine
