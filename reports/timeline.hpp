// Builds a timeline of each worker's activities from a run's events.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

enum class Activity : std::uint8_t {
  kLoad,
  kCompute,
  kExchange,  ///< Publishing and reading messages, between supersteps.
  kWait,      ///< For other workers, in a collective or at the end of a superstep.
  kCheckpoint,
  kFailure,  ///< Until a new attempt is at work.
  kReplay,   ///< With the restore before it.
  kWrite,
};

inline constexpr std::array kActivityNames{"load",       "compute", "exchange", "wait",
                                           "checkpoint", "failure", "replay",   "write"};

/// Seconds for each activity.
using Shares = std::array<double, kActivityNames.size()>;

/// Times are seconds of the run, with its launches end to end. Between two "timings" events only
/// the total of each activity is known, so each gets one span.
class Timeline {
 public:
  struct Span {
    Activity activity = Activity::kWait;
    double start = 0;
    double end = 0;
  };

  struct Mark {
    enum class Kind : std::uint8_t { kFailure, kRecovery, kCheckpoint, kResume };
    Kind kind = Kind::kFailure;
    double time = 0;
    std::string text;
    std::optional<std::uint32_t> worker;
  };

  /// Sums over the workers and their attempts.
  struct Sample {
    double time = 0;
    std::uint64_t superstep = 0;
    double sent_bytes = 0;
    double logged_bytes = 0;
    double memory_bytes = 0;  ///< Of the largest process.
    std::map<std::string, double> counters;
  };

  /// Some of the values that a gauge was set to, each after the number of earlier ones.
  using GaugeHistory = std::vector<std::pair<std::uint64_t, double>>;

  /// Takes one line of the event stream. A truncated line is ignored.
  void add(std::string_view line);

  std::size_t workers() const { return lanes_.size(); }
  const std::vector<Span>& spans_of(std::size_t worker) const { return lanes_.at(worker).spans; }
  Shares shares_of(std::size_t worker) const;
  const std::vector<Mark>& marks() const { return marks_; }
  const std::vector<Sample>& samples() const { return samples_; }
  const std::map<std::string, GaugeHistory>& gauges() const { return gauges_; }
  double end() const { return now_; }

 private:
  using Json = nlohmann::ordered_json;

  struct Lane {
    std::vector<Span> spans;
    double cursor = 0;  ///< Its spans reach to here.
    std::uint32_t attempt = 0;
    std::map<std::string, double> figures;  ///< Of that attempt, at the cursor.
    std::map<std::string, double> counters;
    bool down = false;
    std::optional<double> back_at;  ///< When it had recovered, if that is after the cursor.

    void extend(Activity activity, double until);
  };

  void on_start(const Json& event);
  void on_timings(const Json& event);
  void on_gauges(const Json& event);
  void on_failure(const Json& event);
  void on_end(const Json& event);
  void account(Lane& lane, const Json& progress, Activity rest);
  Lane& lane_of(const Json& worker);

  std::vector<Lane> lanes_;
  std::vector<Mark> marks_;
  std::vector<Sample> samples_;
  std::map<std::string, GaugeHistory> gauges_;
  Sample totals_;
  Activity phase_ = Activity::kLoad;  ///< Or compute, or write.
  double launched_ = 0;
  double now_ = 0;
};

}  // namespace understudy::engine
