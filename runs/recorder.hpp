// Keeps one launch on record: its entry in the registry, and its events in its record folder.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "messages/descriptor.hpp"
#include "runs/job_description.hpp"
#include "runs/registry.hpp"

namespace understudy::engine {

// The files in a record folder.
inline constexpr const char* kEventsName = "events.jsonl";  ///< A `RollingText`.
inline constexpr const char* kPulseName = "pulse.json";     ///< The newest, while the run lasts.
inline constexpr const char* kLiveName = "live";            ///< A live root has a lock on it.
inline constexpr const char* kStopName = "stop";            ///< A byte for each request to stop.

/// It writes on a thread of its own, and none of its failures is the run's. One thread at a time
/// may use it.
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
  /// Registers the run, or takes up its entry.
  void begin(RunId run, const std::filesystem::path& run_dir);

  /// One line of the event stream, with its event's name.
  void add(std::string_view event, const std::string& line);

  /// Completes the entry. Returns why the run is not on record; empty if it is.
  std::string end(const RunEnd& end);

  const std::string& id() const { return entry_.id; }
  /// Empty if it could not be made.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  void take_folder();
  void write_until_closed();
  void look_for_stop();

  std::function<void()> on_stop_;
  RunEntry entry_;
  std::filesystem::path folder_;
  Descriptor live_;
  std::string trouble_;
  std::size_t stops_ = 0;
  std::jthread registration_;

  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::string lines_;
  std::string pulse_;
  std::thread writer_;
};

/// Whether a root, on any host, is running the run.
bool is_live(const std::string& id);

}  // namespace understudy::engine
