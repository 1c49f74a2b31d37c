#include "reports/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "reports/gauges.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

// Every superstep may checkpoint, so those marks are at least this share of the time apart.
constexpr double kCheckpointSpacing = 1.0 / 256;

Activity activity_in(const std::string& phase) {
  if (phase == "compute") return Activity::kCompute;
  return phase == "load" ? Activity::kLoad : Activity::kWrite;
}

}  // namespace

void Timeline::Lane::extend(Activity activity, double until) {
  if (until <= cursor) return;
  if (spans.empty() || spans.back().activity != activity) spans.push_back({activity, cursor});
  spans.back().end = cursor = until;
}

void Timeline::add(std::string_view line) {
  const std::string_view name = event_name(line);
  if (name == "superstep" || name == "pulse" || name == "worker_changed") return;
  const Json event = Json::parse(line, nullptr, false);
  if (!event.is_object()) return;
  if (name == "run_started") on_start(event);
  const double elapsed = event.at("elapsed");
  if (launched_ + elapsed < now_) launched_ = now_;
  now_ = launched_ + elapsed;

  if (name == "timings") on_timings(event);
  if (name == "gauges") on_gauges(event);
  if (name == "worker_failed") on_failure(event);
  if (name == "run_ended") on_end(event);
  if (name == "worker_recovered") lane_of(event.at("worker")).back_at = now_;
  if (name == "worker_started" && phase_ == Activity::kLoad) {
    Lane& lane = lane_of(event.at("worker"));
    if (std::exchange(lane.down, false)) lane.extend(Activity::kFailure, now_);
  }
  if (name == "recovery_ended") {
    marks_.push_back(
        {Mark::Kind::kRecovery, now_,
         fmt::format("{} recovery in {}: {} computed {} again", event.at("kind").get<std::string>(),
                     duration_text(event.at("seconds")),
                     count_text(event.at("workers").size(), "worker", "workers"),
                     count_text(event.at("replayed"), "superstep", "supersteps"))});
  }
  const bool crowded = !marks_.empty() && marks_.back().kind == Mark::Kind::kCheckpoint &&
                       now_ - marks_.back().time < now_ * kCheckpointSpacing;
  if (name == "checkpoint_committed" && !crowded) {
    marks_.push_back({Mark::Kind::kCheckpoint, now_,
                      fmt::format("checkpoint of superstep {}, {}", event.at("superstep").dump(),
                                  bytes_text(event.at("bytes")))});
  }
}

void Timeline::on_start(const Json& event) {
  launched_ = now_;
  phase_ = Activity::kLoad;
  if (!lanes_.empty()) {
    marks_.push_back({Mark::Kind::kResume, now_, "resumed at " + time_text(event.at("time"))});
  }
  lanes_.resize(std::max(lanes_.size(), event.at("workers").get<std::size_t>()));
  for (Lane& lane : lanes_) {
    lane.extend(lane.down ? Activity::kFailure : Activity::kWait, now_);
    lane = {.spans = std::move(lane.spans), .cursor = now_, .counters = lane.counters};
  }
}

void Timeline::on_timings(const Json& event) {
  totals_.memory_bytes = 0;
  totals_.counters.clear();
  for (std::size_t worker = 0; const Json& progress : event.at("workers")) {
    Lane& lane = lane_of(worker++);
    account(lane, progress, phase_ == Activity::kLoad ? Activity::kLoad : Activity::kWait);
    totals_.memory_bytes = std::max(totals_.memory_bytes, lane.figures["process_bytes"]);
    for (const auto& [name, count] : lane.counters) totals_.counters[name] += count;
  }
  phase_ = activity_in(event.at("phase"));
  totals_.time = now_;
  totals_.superstep = event.at("superstep");
  samples_.push_back(totals_);
}

void Timeline::on_gauges(const Json& event) {
  for (const auto& [name, series] : event.at("gauges").items()) {
    GaugeHistory& history = gauges_[name] = {};
    for (const Json& value : series.at("values")) {
      history.emplace_back(history.size() * series.at("stride").get<std::uint64_t>(),
                           number_of(value));
    }
    history.emplace_back(series.at("count").get<std::uint64_t>() - 1, number_of(series.at("last")));
  }
}

void Timeline::on_failure(const Json& event) {
  Lane& lane = lane_of(event.at("worker"));
  // The worker had not yet recovered from its previous failure.
  if (lane.down && !lane.back_at) lane.extend(Activity::kFailure, now_);
  account(lane, event, phase_);
  lane.down = true;
  marks_.push_back(
      {Mark::Kind::kFailure, now_,
       fmt::format("worker {} failed {}: {}", event.at("worker").dump(),
                   place_text(event.at("phase").get<std::string>(), event.at("superstep")),
                   event.at("cause").get<std::string>()),
       event.at("worker").get<std::uint32_t>()});
}

void Timeline::on_end(const Json& event) {
  const Activity rest = event.at("exit_status") == 0 ? Activity::kWrite : Activity::kWait;
  for (Lane& lane : lanes_) lane.extend(lane.down ? Activity::kFailure : rest, now_);
}

// Divides the time since the lane's cursor among activities, by how much each timer has grown.
void Timeline::account(Lane& lane, const Json& progress, Activity rest) {
  const std::uint32_t attempt = progress.at("attempt");
  if (std::exchange(lane.attempt, attempt) != attempt) lane.figures.clear();
  std::map<std::string, double> gain;
  for (const auto& [name, value] : progress.at("figures").items()) {
    if (!value.is_number()) continue;
    gain[name] = std::max(0.0, value.get<double>() - lane.figures[name]);
    lane.figures[name] = value;
  }
  const Json counters = progress.at("figures").value("counters", Json::object());
  for (const auto& [name, count] : counters.items()) lane.counters[name] = count;
  totals_.sent_bytes += gain["sent_bytes"];
  totals_.logged_bytes += gain["logged_bytes"];

  const double busy = gain["busy_seconds"];
  const std::optional<double> back_at = std::exchange(lane.back_at, std::nullopt);
  if (lane.down) lane.extend(Activity::kFailure, back_at.value_or(now_) - busy);
  lane.down = lane.down && busy == 0;

  const double replay = gain["restore_seconds"] + gain["replay_seconds"];
  const double other =
      std::max(0.0, busy - replay - gain["checkpoint_seconds"] - gain["compute_seconds"]);
  for (const auto& [activity, seconds] :
       {std::pair(Activity::kReplay, replay),
        {phase_ == Activity::kCompute ? Activity::kExchange : phase_, other},
        {Activity::kCheckpoint, gain["checkpoint_seconds"]},
        {Activity::kCompute, gain["compute_seconds"]}}) {
    lane.extend(activity, std::min(now_, lane.cursor + seconds));
  }
  lane.extend(rest, now_);
}

Timeline::Lane& Timeline::lane_of(const Json& worker) {
  const std::size_t number = worker;
  if (number >= lanes_.size()) lanes_.resize(number + 1);
  return lanes_[number];
}

Shares Timeline::shares_of(std::size_t worker) const {
  Shares shares{};
  for (const Span& span : spans_of(worker)) {
    shares.at(static_cast<std::size_t>(span.activity)) += span.end - span.start;
  }
  return shares;
}

}  // namespace understudy::engine
