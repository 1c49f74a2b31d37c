#include "runs/check/trace.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/files/descriptor.hpp"

namespace understudy::engine {
namespace {

auto key_of(const RoundTrace& round) { return std::pair(round.superstep, round.worker); }

// The fields of one line of the trace file.
template <class MaybeConst>
auto fields_of(MaybeConst& round) {
  return std::tie(round.superstep, round.worker.value, round.replay, round.collectives, round.sent,
                  round.recorded, round.states);
}

const RoundTrace* counterpart(const Trace& trace, const RoundTrace& round) {
  const auto found = std::ranges::lower_bound(trace, key_of(round), {}, key_of);
  return found != trace.end() && key_of(*found) == key_of(round) ? &*found : nullptr;
}

void note_differences(const RoundTrace& model, const RoundTrace& round,
                      const std::set<std::string>& ignored, Comparison& comparison) {
  const auto note = [&](const std::string& state) {
    if (!comparison.first) comparison.first = {round.superstep, round.worker, round.replay, state};
  };
  for (const auto& [name, digest] : round.states) {
    const auto expected = model.states.find(name);
    if (ignored.contains(name) || expected == model.states.end() || expected->second == digest) {
      continue;
    }
    comparison.states.insert(name);
    note(name);
  }
  if (round.sent == model.sent) return;
  comparison.visible = true;
  note("");
}

void write_round_trace(const Tracing& tracing, const RoundTrace& round) {
  if (tracing.supersteps != 0 && round.superstep >= tracing.supersteps) {
    throw FatalError("it continued past the superstep at which the first run had ended");
  }
  const nlohmann::json fields = fields_of(round);
  const std::string line =
      fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  // One write to a file that is open for appending is never mixed with another.
  const Descriptor file(
      ::open(tracing.file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), line)) {
    throw FatalError("cannot write " + tracing.file + ": " + last_error());
  }
}

}  // namespace

std::function<void(const RoundTrace&)> tracer_for(const Tracing& tracing) {
  if (tracing.file.empty()) return {};
  return [tracing](const RoundTrace& round) { write_round_trace(tracing, round); };
}

Trace read_trace(const std::string& file) {
  Trace trace;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const auto fields = nlohmann::json::parse(line, nullptr, false);
    if (fields.is_discarded()) continue;  // A kill has cut the line off.
    std::apply([next = fields.begin()](auto&... field) mutable { (next++->get_to(field), ...); },
               fields_of(trace.emplace_back()));
  }
  std::ranges::stable_sort(trace, {}, key_of);
  return trace;
}

Comparison compare(const Trace& reference, const Trace& other,
                   const std::set<std::string>& ignored) {
  Comparison comparison;
  const RoundTrace* previous = nullptr;
  for (const RoundTrace& round : other) {
    const RoundTrace* model = counterpart(reference, round);
    const bool follows_original = previous != nullptr && key_of(*previous) == key_of(round);
    if (round.replay && follows_original) {
      model = previous;
    } else {
      comparison.recorded_calls_differ |= model != nullptr && model->recorded != round.recorded;
      if (comparison.recorded_calls_differ) model = nullptr;
    }
    if (model != nullptr) note_differences(*model, round, ignored, comparison);
    previous = &round;
  }
  return comparison;
}

}  // namespace understudy::engine
