#include "runs/launch/event_stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

struct Entry {
  const char* name;
  Json fields;
};

// Each list is in the order of its enumeration.
constexpr std::array kStates{"loading",      "running", "waiting", "recovering",
                             "rolling back", "done",    "failed"};
constexpr std::array kPhases{"load", "compute", "finish"};
constexpr std::array kModes{"confined", "global", "off"};

template <class Names, class Enumeration>
const char* name_in(const Names& names, Enumeration value) {
  return names.at(static_cast<std::size_t>(value));
}

double rounded(Seconds time) { return std::round(time.count() * 1e6) / 1e6; }

Json or_null(std::optional<std::uint64_t> number) { return number ? Json(*number) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json numbers_of(const std::vector<WorkerId>& workers) {
  Json numbers = Json::array();
  for (const WorkerId worker : workers) numbers.push_back(worker.value);
  return numbers;
}

// A count gets no ".0", and JSON has no number for infinity or NaN.
Json figure(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json stats_of(const AttemptStats& stats) {
  Json gauges = Json::object();
  for (const auto& [name, series] : stats.gauges) gauges[name] = figure(series.last);
  return {{"computed", stats.computed},
          {"replayed", stats.replayed},
          {"restore_seconds", rounded(Seconds(stats.restore_seconds))},
          {"replay_seconds", rounded(Seconds(stats.replay_seconds))},
          {"compute_seconds", rounded(Seconds(stats.compute_seconds))},
          {"checkpoint_seconds", rounded(Seconds(stats.checkpoint_seconds))},
          {"busy_seconds", rounded(Seconds(stats.busy_seconds))},
          {"sent_bytes", stats.sent_bytes},
          {"logged_bytes", stats.logged_bytes},
          {"process_bytes", stats.process_bytes},
          {"state_bytes", stats.state_bytes},
          {"collectives", stats.collectives},
          {"counters", stats.counts},
          {"gauges", std::move(gauges)}};
}

template <class OfAttempt>
Entry about(const OfAttempt& event, const char* name, const Json& fields) {
  Entry entry{name, {{"worker", event.worker.value}, {"attempt", event.attempt.value}}};
  entry.fields.update(fields);
  return entry;
}

Entry entry_for(const event::WorkerStarted& event) {
  return about(event, "worker_started",
               {{"pid", event.pid},
                {"node", event.node.empty() ? host_name() : event.node},
                {"device", event.device ? "cuda:" + std::to_string(*event.device) : "cpu"}});
}

Entry entry_for(const event::WorkerChanged& event) {
  return about(event, "worker_changed", {{"state", name_in(kStates, event.state)}});
}

Entry entry_for(const event::Released& event) {
  if (event.place.phase == Phase::kFinish) {
    return {"writing", {{"supersteps", event.place.superstep}}};
  }
  return {"superstep", {{"superstep", event.place.superstep}}};
}

Entry entry_for(const event::CheckpointCommitted& event) {
  return {"checkpoint_committed", {{"superstep", event.superstep}, {"bytes", event.bytes}}};
}

Entry entry_for(const event::SnapshotPublished& event) {
  return {"snapshot_published", {{"superstep", event.superstep}, {"path", event.path}}};
}

Entry entry_for(const event::WorkerFailed& event) {
  const Failure& failure = event.failure;
  return about(event, "worker_failed",
               {{"cause", failure.cause},
                {"kind", name_of(failure.kind)},
                {"phase", name_in(kPhases, failure.place.phase)},
                {"superstep", failure.place.superstep},
                {"culprit", failure.culprit ? Json(failure.culprit->value) : Json()},
                {"stack_trace", failure.stack_trace},
                {"output", event.output},
                {"figures", stats_of(event.stats)}});
}

Entry entry_for(const event::WorkerRecovered& event) {
  return about(event, "worker_recovered", Json::object());
}

Entry entry_for(const event::RecoveryEnded& event) {
  return {"recovery_ended",
          {{"workers", numbers_of(event.workers)},
           {"cause", event.cause},
           {"kind", event.global ? "global" : "confined"},
           {"checkpoint", or_null(event.checkpoint)},
           {"replayed", event.replayed},
           {"seconds", rounded(Seconds(event.seconds))}}};
}

Entry entry_for(const event::WorkerDropped& event) {
  return {"worker_dropped", {{"worker", event.worker.value}, {"cause", event.cause}}};
}

Entry entry_for(const event::WorkerFinished& event) {
  return about(event, "worker_finished", {{"figures", stats_of(event.stats)}});
}

Entry entry_for(const event::NodeJoined& event) {
  return {"node_joined", {{"node", event.node}, {"pid", event.pid}, {"spare", event.spare}}};
}

Entry entry_for(const event::NodeLost& event) {
  return {"node_lost", {{"node", event.node}, {"cause", event.cause}}};
}

Entry entry_for(const event::Rebalanced& event) {
  Json nodes = Json::object();
  for (const auto& [name, workers] : event.nodes)
    nodes[name.empty() ? host_name() : name] = workers;
  return {"rebalanced",
          {{"superstep", event.superstep},
           {"workers", numbers_of(event.workers)},
           {"nodes", std::move(nodes)},
           {"seconds", rounded(Seconds(event.seconds))}}};
}

Entry entry_for(const event::Traffic& event) {
  return {"root_traffic", {{"messages", event.messages}, {"bytes", event.bytes}}};
}

Json fields_of(const event::WorkerProgress& progress) {
  return {{"attempt", progress.attempt.value},
          {"state", name_in(kStates, progress.state)},
          {"figures", stats_of(progress.stats)}};
}

Json fields_of(Place place, Json workers) {
  return {{"phase", name_in(kPhases, place.phase)},
          {"superstep", place.superstep},
          {"workers", std::move(workers)}};
}

Entry entry_for(const event::Timings& event) {
  Json workers = Json::array();
  for (const event::WorkerProgress& progress : event.workers)
    workers.push_back(fields_of(progress));
  return {"timings", fields_of(event.place, std::move(workers))};
}

Entry entry_for(const event::StatusSample& event) {
  Json workers = Json::array();
  for (const event::StatusSample::Worker& worker : event.workers) {
    Json fields = fields_of(worker.progress);
    fields["superstep"] = worker.superstep;
    fields["awaited"] = worker.awaited;
    fields["heartbeat_seconds_ago"] =
        worker.silent_seconds ? Json(rounded(Seconds(*worker.silent_seconds))) : Json();
    workers.push_back(std::move(fields));
  }
  return {"pulse", fields_of(event.place, std::move(workers))};
}

Entry entry_for(const event::Gauges& event) {
  Json gauges = Json::object();
  for (const auto& [name, series] : event.series) {
    Json values = Json::array();
    for (const double value : series.values) values.push_back(figure(value));
    gauges[name] = {{"last", figure(series.last)},
                    {"count", series.count},
                    {"stride", series.stride},
                    {"values", std::move(values)}};
  }
  return {"gauges", {{"gauges", std::move(gauges)}}};
}

Entry entry_for(const event::Note& event) {
  return {"note",
          {{"text", event.text}, {"worker", event.worker ? Json(event.worker->value) : Json()}}};
}

Entry entry_for(const event::Warning& event) { return {"warning", {{"text", event.text}}}; }

Json results_of(const std::map<std::string, double>& results) {
  Json object = Json::object();
  for (const auto& [name, value] : results) object[name] = figure(value);
  return object;
}

}  // namespace

void EventStream::started(const RunStart& start) {
  emit("run_started", {{"job", start.job},
                       {"id", or_null(start.id)},
                       {"pid", ::getpid()},
                       {"workers", start.options.workers},
                       {"processes", start.options.processes},
                       {"nodes", start.options.cluster.value_or(ClusterOptions()).nodes},
                       {"address", or_null(start.address)},
                       {"threads", start.options.threads},
                       {"recovery", name_in(kModes, start.options.recovery.mode)},
                       {"run_dir", start.folder.native()},
                       {"output", or_null(start.output.native())},
                       {"resumed_from", or_null(start.resumed_from)},
                       {"expected_supersteps", or_null(start.expected_supersteps)}});
}

void EventStream::happened(const Event& event) {
  const auto* released = std::get_if<event::Released>(&event);
  if (released != nullptr && released->place.phase == Phase::kCompute) {
    held_superstep_ = released->place.superstep;
    if (may_show_superstep()) catch_up();
    return;
  }
  const bool is_sample = std::holds_alternative<event::Timings>(event) ||
                         std::holds_alternative<event::StatusSample>(event);
  if (!is_sample) catch_up();
  const Entry entry = std::visit([](const auto& one) { return entry_for(one); }, event);
  emit(entry.name, entry.fields);
}

void EventStream::ended(const RunEnd& end, const std::string& id) {
  catch_up();
  emit("run_ended", {{"status", name_of(end.status)},
                     {"exit_status", exit_status(end.status)},
                     {"error", or_null(end.error)},
                     {"stack_trace", end.stack_trace},
                     {"rows", end.rows},
                     {"result", results_of(end.results)},
                     {"counters", end.counters},
                     {"dropped", numbers_of(end.dropped)},
                     {"checkpoint", or_null(end.checkpoint)},
                     {"run_dir", or_null(end.kept_folder.native())},
                     {"id", or_null(id)},
                     {"failure_class", or_null(failure_class(end))},
                     {"supersteps", end.supersteps},
                     {"cached_from", or_null(end.cached_from)},
                     {"skipped_because", or_null(end.skipped_because)},
                     {"replayable", end.replayable ? Json(end.replayable->value) : Json()}});
}

bool EventStream::may_show_superstep() {
  const Clock::time_point now = Clock::now();
  const Seconds passed = now - std::exchange(last_superstep_, now);
  allowance_ = std::min(kSuperstepsPerSecond, allowance_ + passed.count() * kSuperstepsPerSecond);
  if (allowance_ < 1) return false;
  allowance_ -= 1;
  return true;
}

void EventStream::catch_up() {
  if (const auto superstep = std::exchange(held_superstep_, std::nullopt)) {
    const Entry entry = entry_for(event::Released{{Phase::kCompute, *superstep}});
    emit(entry.name, entry.fields);
  }
}

void EventStream::emit(const char* name, const Json& fields) {
  Json line{{"time", rounded(std::chrono::system_clock::now().time_since_epoch())},
            {"elapsed", rounded(Clock::now() - start_)},
            {"event", name}};
  line.update(fields);
  sink_(line.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace understudy::engine
