#include "reports/report.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kBeforeAnyEvent = R"({
  "status": "running", "supersteps": 0, "resumed_from": null, "cached": false, "seconds": {},
  "recoveries": [], "result": {}, "counters": {}, "gauges": {}, "job": null, "processes": null,
  "threads": null,  "rows": 0, "checkpoints": 0, "workers": [], "dropped": [], "failures": [], "warnings": [],
  "rebalances": [], "omitted": {}, "error": null, "exit_status": null, "checkpoint": null, "run_dir": null,
  "id": null, "failure_class": null, "cached_from": null})";

double rounded(double seconds) { return std::round(seconds * 1e6) / 1e6; }

Json without_envelope(Json event) {
  for (const char* key : {"time", "elapsed", "event"}) event.erase(key);
  return event;
}

}  // namespace

class RunReport::Implementation {
 public:
  void add(const Json& event) {
    const auto& name = event.at("event").get_ref<const std::string&>();
    now_ = event.at("elapsed");
    if (name == "superstep") {
      report_["supersteps"] = event.at("superstep");
      if (!computing_since_) computing_since_ = now_;
      writing_since_.reset();
    } else if (name == "writing") {
      copy(event, {"supersteps"});
      if (!writing_since_) writing_since_ = now_;
    } else if (name.starts_with("worker_")) {
      add_of_worker(name, event);
    } else if (name == "checkpoint_committed") {
      report_["checkpoints"] = report_["checkpoints"].get<std::uint64_t>() + 1;
    } else if (name == "recovery_ended") {
      list("recoveries", without_envelope(event));
      // The checkpoint from which the run meant to resume was damaged. Null is less than a number.
      Json& resumed_from = report_["resumed_from"];
      if (event.at("checkpoint") < resumed_from) resumed_from = event.at("checkpoint");
    } else if (name == "rebalanced") {
      list("rebalances", without_envelope(event));
    } else if (name == "gauges") {
      for (const auto& [gauge, series] : event.at("gauges").items())
        report_[name][gauge] = series.at("last");
    } else if (name == "root_traffic") {
      report_[name] = without_envelope(event);
    } else if (name == "warning") {
      list("warnings", event.at("text"));
    } else if (name == "run_started") {
      copy(event, {"job", "processes", "threads", "resumed_from"});
    } else if (name == "run_ended") {
      copy(event, {"status", "result", "counters", "rows", "dropped", "error", "exit_status",
                   "checkpoint", "run_dir"});
      for (const char* key : {"id", "failure_class", "cached_from"})
        report_[key] = event.value(key, Json());
      report_["cached"] = !report_["cached_from"].is_null();
      if (report_["cached"] == true) copy(event, {"supersteps"});
      // The barrier at which a run stops releases no superstep.
      if (report_["checkpoint"] > report_["supersteps"])
        report_["supersteps"] = event["checkpoint"];
    }
  }

  std::string text() const {
    const double computed = writing_since_.value_or(now_);
    const double loaded = computing_since_.value_or(computed);
    Json report = report_;
    report["seconds"] = {{"load", loaded},
                         {"compute", rounded(computed - loaded)},
                         {"write", rounded(now_ - computed)},
                         {"total", now_}};
    return report.dump(2) + "\n";
  }

 private:
  void copy(const Json& event, std::initializer_list<const char*> keys) {
    for (const char* key : keys) report_[key] = event.at(key);
  }

  void list(const char* key, Json item) {
    Json& items = report_[key];
    items.push_back(std::move(item));
    if (items.size() <= kMaxListed) return;
    items.erase(0);
    report_["omitted"][key] = report_["omitted"].value(key, std::uint64_t{0}) + 1;
  }

  void add_of_worker(const std::string& name, const Json& event) {
    if (name == "worker_failed") list("failures", without_envelope(event));
    Json& worker = entry_of(event.at("worker"));
    if (name == "worker_dropped") worker["state"] = "dropped";
    const int attempt = event.value("attempt", 0);
    if (attempt < worker["attempt"]) return;
    if (attempt > worker["attempt"]) worker["figures"] = nullptr;
    for (const char* key : {"attempt", "state", "figures"}) {
      if (event.contains(key)) worker[key] = event[key];
    }
    if (name == "worker_failed") worker["state"] = "failed";
    if (name == "worker_finished") worker["state"] = "done";
  }

  Json& entry_of(std::size_t worker) {
    Json& workers = report_["workers"];
    while (workers.size() <= worker) {
      workers.push_back(
          {{"worker", workers.size()}, {"attempt", 0}, {"state", "loading"}, {"figures", nullptr}});
    }
    return workers[worker];
  }

  Json report_ = Json::parse(kBeforeAnyEvent);
  double now_ = 0;
  std::optional<double> computing_since_;
  std::optional<double> writing_since_;  ///< Forgotten when a rollback leads back to computing.
};

RunReport::RunReport() : implementation_(std::make_unique<Implementation>()) {}
RunReport::~RunReport() = default;

void RunReport::add(std::string_view line) { implementation_->add(Json::parse(line)); }
std::string RunReport::text() const { return implementation_->text(); }

}  // namespace understudy::engine
