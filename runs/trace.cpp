#include "runs/trace.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <tuple>

#include "messages/descriptor.hpp"
#include "runs/paths.hpp"

namespace understudy::engine {
namespace {

auto key_of(const Footprint& footprint) {
  return std::tuple(footprint.superstep, footprint.relay, footprint.worker);
}

const Footprint* counterpart(const Trace& trace, const Footprint& footprint) {
  const auto found = std::ranges::lower_bound(trace, key_of(footprint), {}, key_of);
  return found != trace.end() && key_of(*found) == key_of(footprint) ? &*found : nullptr;
}

bool read(std::istream& in, Footprint& footprint) {
  std::size_t states = 0;
  in >> footprint.superstep >> footprint.worker.value >> footprint.relay >> footprint.replay >>
      footprint.sent >> footprint.recorded >> states;
  for (std::string name; states > 0 && in >> std::quoted(name); --states) {
    in >> footprint.states[name];
  }
  return !in.fail();
}

void note_differences(const Footprint& model, const Footprint& footprint,
                      const std::set<std::string>& ignored, Comparison& comparison) {
  const auto note = [&](const std::string& state) {
    if (!comparison.first)
      comparison.first = {footprint.superstep, footprint.worker, footprint.replay, state};
  };
  for (const auto& [name, digest] : footprint.states) {
    const auto expected = model.states.find(name);
    if (ignored.contains(name) || expected == model.states.end() || expected->second == digest) {
      continue;
    }
    comparison.states.insert(name);
    note(name);
  }
  if (footprint.sent == model.sent) return;
  comparison.visible = true;
  note("");
}

void leave_footprint(const Tracing& tracing, const Footprint& footprint) {
  if (tracing.supersteps != 0 && footprint.superstep >= tracing.supersteps) {
    throw FatalError("it went on past the superstep at which the first run had ended");
  }
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << footprint.superstep << ' ' << footprint.worker.value << ' ' << footprint.relay << ' '
      << footprint.replay << ' ' << footprint.sent << ' ' << footprint.recorded << ' '
      << footprint.states.size();
  for (const auto& [name, digest] : footprint.states) out << std::quoted(name) << digest;
  const std::string line = out.str() + '\n';
  // One write to a file that is open for appending is never mixed with another.
  const Descriptor file(
      ::open(tracing.file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), line)) {
    throw FatalError("cannot write " + tracing.file + ": " + last_error());
  }
}

}  // namespace

std::function<void(const Footprint&)> witness_for(const Tracing& tracing) {
  if (tracing.file.empty()) return {};
  return [tracing](const Footprint& footprint) { leave_footprint(tracing, footprint); };
}

Trace read_trace(const std::string& file) {
  Trace trace;
  std::ifstream in(file);
  in.imbue(std::locale::classic());
  for (Footprint footprint; read(in, footprint); footprint = {}) trace.push_back(footprint);
  std::ranges::stable_sort(trace, {}, key_of);
  return trace;
}

Comparison compare(const Trace& reference, const Trace& other,
                   const std::set<std::string>& ignored) {
  Comparison comparison;
  const Footprint* previous = nullptr;
  for (const Footprint& footprint : other) {
    const Footprint* model = counterpart(reference, footprint);
    const bool follows_original = previous != nullptr && key_of(*previous) == key_of(footprint);
    if (footprint.replay && follows_original) {
      model = previous;
    } else {
      comparison.world_changed |= model != nullptr && model->recorded != footprint.recorded;
      if (comparison.world_changed) model = nullptr;
    }
    if (model != nullptr) note_differences(*model, footprint, ignored, comparison);
    previous = &footprint;
  }
  return comparison;
}

}  // namespace understudy::engine
