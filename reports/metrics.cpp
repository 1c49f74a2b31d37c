#include "reports/metrics.hpp"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "reports/gauges.hpp"
#include "reports/text.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;
using Labels = std::vector<prometheus::ClientMetric::Label>;

class Families {
 public:
  /// A name that ends in "_total" is a counter's.
  void add(const std::string& name, const char* help, double value, Labels labels = {}) {
    prometheus::MetricFamily& family = families_[name];
    family.name = "understudy_" + name;
    family.help = help;
    family.type =
        name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    family.metric.push_back({.label = std::move(labels), .counter = {value}, .gauge = {value}});
  }

  std::vector<prometheus::MetricFamily> all() const {
    std::vector<prometheus::MetricFamily> list;
    list.reserve(families_.size());
    for (const auto& [name, family] : families_) list.push_back(family);
    return list;
  }

 private:
  std::map<std::string, prometheus::MetricFamily> families_;
};

// A worker's totals restart with each attempt, which Prometheus treats as a counter reset.
void add_worker(Families& families, const std::string& number, const Json& worker) {
  const Labels labels{{"worker", number}};
  const Json& figures = worker.at("figures");
  families.add("worker_state", "1 for the state that the worker is in", 1,
               {{"worker", number}, {"state", worker.at("state")}});
  families.add("worker_attempt", "The worker's attempt, from 1", worker.at("attempt"), labels);
  families.add("worker_awaited", "1 if the barrier is waiting for the worker",
               worker.at("awaited") ? 1 : 0, labels);
  families.add("worker_process_memory_bytes", "Process memory, excluding mapped files",
               figures.at("process_bytes"), labels);
  families.add("worker_compute_seconds_total", "Time spent in the job's supersteps",
               figures.at("compute_seconds"), labels);
  families.add("worker_sent_bytes_total", "Message bytes sent", figures.at("sent_bytes"), labels);
  families.add("worker_logged_bytes_total", "Bytes logged, before compression",
               figures.at("logged_bytes"), labels);
  families.add("worker_collectives_total", "Collectives called", figures.value("collectives", 0.0),
               labels);
  if (const Json& age = worker.at("heartbeat_seconds_ago"); !age.is_null()) {
    families.add("worker_heartbeat_age_seconds", "Time since the worker's process sent a heartbeat",
                 age, labels);
  }
}

class Collector final : public prometheus::Collectable {
 public:
  void add(std::string_view line) {
    const std::string_view name = event_name(line);
    const std::scoped_lock lock(mutex_);
    if (name == "run_started") start_ = Json::parse(line);
    if (name == "pulse") on_sample(Json::parse(line));
    failures_ += name == "worker_failed" ? 1 : 0;
    recoveries_ += name == "recovery_ended" ? 1 : 0;
    checkpoints_ += name == "checkpoint_committed" ? 1 : 0;
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const std::scoped_lock lock(mutex_);
    Families families;
    families.add("worker_failures_total", "Attempts that have failed", failures_);
    families.add("recoveries_total", "Recoveries that have ended", recoveries_);
    families.add("checkpoints_total", "Checkpoints committed", checkpoints_);
    if (!start_.is_null()) {
      const Json& id = start_.at("id");
      families.add(
          "run_info", "Always 1", 1,
          {{"job_name", start_.at("job")}, {"run", id.is_null() ? "" : id.get<std::string>()}});
    }
    if (sample_.is_null()) return families.all();
    families.add("phase", "1 for load, compute or finish", 1, {{"phase", sample_.at("phase")}});
    families.add("superstep", "The superstep that the run is in", sample_.at("superstep"));
    for (int number = 0; const Json& worker : sample_.at("workers"))
      add_worker(families, std::to_string(number++), worker);
    for (const auto& [name, value] : gauges_in(sample_))
      families.add("job_gauge", "A Gauge of the job", value, {{"name", name}});
    for (const auto& [name, counts] : counts_) {
      double sum = 0;
      for (const auto& [worker, count] : counts) sum += count;
      // A rollback or a negative amount lowers it, so it is a gauge.
      families.add("job_figure", "A Counter of the job, summed over the workers", sum,
                   {{"name", name}});
    }
    return families.all();
  }

 private:
  // Keeps the last counts, because a new attempt has none until it reports its progress.
  void on_sample(Json sample) {
    sample_ = std::move(sample);
    for (std::size_t number = 0; const Json& worker : sample_.at("workers")) {
      for (const auto& [name, count] : worker.at("figures").at("counters").items())
        counts_[name][number] = count;
      ++number;
    }
  }

  mutable std::mutex mutex_;
  Json start_;
  Json sample_;
  std::map<std::string, std::map<std::size_t, double>> counts_;
  double failures_ = 0;
  double recoveries_ = 0;
  double checkpoints_ = 0;
};

}  // namespace

class Metrics::Implementation {
 public:
  // A silent client holds one of the threads for this long at most.
  explicit Implementation(const std::string& address)
      : exposer(std::vector<std::string>{"listening_ports", address, "num_threads", "4",
                                         "request_timeout_ms", "2000"}) {
    exposer.RegisterCollectable(collector);
  }

  std::shared_ptr<Collector> collector = std::make_shared<Collector>();
  prometheus::Exposer exposer;
};

Metrics::Metrics(const std::string& address) {
  try {
    static auto* const servers = new std::list<Implementation>;
    implementation_ = &servers->emplace_back(address);
  } catch (const std::runtime_error&) {
    throw InputError("--metrics cannot listen at " + address +
                     ": the port is in use or not allowed, or the address is not this host's");
  }
}

std::uint16_t Metrics::port() const {
  return static_cast<std::uint16_t>(implementation_->exposer.GetListeningPorts().at(0));
}

void Metrics::add(std::string_view line) { implementation_->collector->add(line); }

}  // namespace understudy::engine
