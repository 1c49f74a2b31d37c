#include "reports/perfetto.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

// Whole numbers, so that spans which touch never overlap.
std::int64_t microseconds(double seconds) { return std::llround(seconds * 1e6); }

}  // namespace

std::string perfetto_trace(const Timeline& timeline, const std::string& job) {
  std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
  // Thread 1 is the run's own, and the workers follow it.
  auto add = [&, comma = ""](const char* kind, const std::string& name, std::size_t thread,
                             double time, const Json& fields) mutable {
    Json event{
        {"ph", kind}, {"name", name}, {"pid", 1}, {"tid", thread}, {"ts", microseconds(time)}};
    event.update(fields);
    text.append(std::exchange(comma, ",")).append("\n");
    text += event.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  add("M", "process_name", 1, 0, {{"args", {{"name", job}}}});
  add("M", "thread_name", 1, 0, {{"args", {{"name", "run"}}}});
  for (std::size_t worker = 0; worker < timeline.workers(); ++worker) {
    add("M", "thread_name", worker + 2, 0,
        {{"args", {{"name", "worker " + std::to_string(worker)}}}});
    for (const Timeline::Span& span : timeline.spans_of(worker)) {
      add("X", kActivityNames.at(static_cast<std::size_t>(span.activity)), worker + 2, span.start,
          {{"dur", microseconds(span.end) - microseconds(span.start)}});
    }
  }
  for (const Timeline::Mark& mark : timeline.marks()) {
    add("i", mark.text, mark.worker ? *mark.worker + 2 : 1, mark.time, {{"s", "t"}});
  }
  for (const Timeline::Sample& sample : timeline.samples()) {
    const auto count = [&](const std::string& name, double value) {
      add("C", name, 1, sample.time, {{"args", {{"value", value}}}});
    };
    count("superstep", static_cast<double>(sample.superstep));
    count("bytes sent", sample.sent_bytes);
    count("bytes logged", sample.logged_bytes);
    count("bytes in the largest process", sample.memory_bytes);
    for (const auto& [name, value] : sample.counters) count("counter " + name, value);
  }
  return text + "\n]}\n";
}

}  // namespace understudy::engine
