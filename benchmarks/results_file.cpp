#include "benchmarks/results_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "formats/bytes/content.hpp"
#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

constexpr const char* kFormat = "understudy-bench";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

using Written = nlohmann::ordered_json;
// The ordered kind copies its members as it grows, so deep nesting would overflow the stack.
using Read = nlohmann::json;

template <class T>
Written or_null(const std::optional<T>& value) {
  return value ? Written(*value) : Written();
}

Written entry_for(const Comparison& comparison) {
  Written entry;
  for (std::size_t figure = 0; figure < kFigureNames.size(); ++figure) {
    const Change& change = comparison.seconds[figure];
    entry[kFigureNames[figure]] = {
        {"change", change.share},
        {"verdict", kVerdictNames.at(static_cast<std::size_t>(change.verdict))}};
  }
  entry["peak_bytes"] = {{"change", or_null(comparison.memory_share)}};
  return entry;
}

Written entry_for(const Measurement& measured) {
  Written entry;
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    entry["asked"][kAxisNames[axis]] = measured.setting.values[axis];
  }
  const Layout& layout = measured.layout;
  entry["ran"] = {{"workers", layout.workers},
                  {"processes", layout.processes},
                  {"threads", layout.threads},
                  {"device", layout.device}};
  for (std::size_t figure = 0; figure < kFigureNames.size(); ++figure) {
    const Samples& samples = measured.seconds[figure];
    entry["seconds"][kFigureNames[figure]] = {{"median", samples.median()},
                                              {"least", samples.least()},
                                              {"most", samples.most()},
                                              {"samples", samples.sorted()}};
  }
  entry["supersteps"] = measured.supersteps;
  entry["throughput"] = {{"unit", measured.work.unit},
                         {"amount", measured.work.amount},
                         {"per_second", or_null(measured.throughput())}};
  entry["peak_bytes"] = or_null(measured.peak_bytes);
  entry["against_baseline"] = measured.comparison ? entry_for(*measured.comparison) : Written();
  return entry;
}

/// A value in a baseline, with its JSON path for error messages.
struct Field {
  const Read& value;
  std::string place;

  [[noreturn]] void refuse(const char* wanted) const {
    throw std::invalid_argument(fmt::format("{} should be {}", place, wanted));
  }

  Field operator[](const std::string& key) const {
    const std::string inner = place.empty() ? key : place + "." + key;
    if (!value.contains(key)) throw std::invalid_argument(inner + " is missing");
    return {value.at(key), inner};
  }

  std::vector<Field> items() const {
    if (!value.is_array() || value.empty()) refuse("a list that is not empty");
    std::vector<Field> fields;
    fields.reserve(value.size());
    for (const Read& item : value) {
      fields.push_back({item, fmt::format("{}[{}]", place, fields.size())});
    }
    return fields;
  }

  std::string text() const {
    if (!value.is_string()) refuse("text");
    return value.get<std::string>();
  }

  double number() const {
    if (!value.is_number() || value < 0 || value > 1e18) refuse("a number from 0 to 1e18");
    return value.get<double>();
  }

  std::uint64_t count() const { return static_cast<std::uint64_t>(number()); }
};

Measurement measurement_in(const Field& entry) {
  Measurement measured;
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    measured.setting.values[axis] = entry["asked"][kAxisNames[axis]].text();
  }
  for (std::size_t figure = 0; figure < kFigureNames.size(); ++figure) {
    for (const Field& sample : entry["seconds"][kFigureNames[figure]]["samples"].items()) {
      measured.seconds[figure].add(sample.number());
    }
  }
  if (!entry["peak_bytes"].value.is_null()) measured.peak_bytes = entry["peak_bytes"].count();
  return measured;
}

Results results_in(const Read& json, const std::string& path) {
  if (!json.contains("format") || json.at("format") != kFormat) {
    throw InputError(fmt::format("the baseline {} was not written by 'bench --json'", path));
  }
  const Field top{json, ""};
  if (top["version"].number() > kVersion) {
    throw InputError(fmt::format(
        "the baseline {} has the newer format version {}, and this program reads {}; make it again",
        path, top["version"].number(), kVersion));
  }
  if (top["version"].number() != kVersion) top["version"].refuse("a whole number from 1");
  Results results{.subject = {top["job"].text(), top["options"].text(), top["input_bytes"].count(),
                              top["machine"].text()}};
  for (const Field& entry : top["settings"].items()) {
    results.measurements.push_back(measurement_in(entry));
  }
  return results;
}

}  // namespace

std::string json_of(const Results& results) {
  const Subject& subject = results.subject;
  Written json{{"format", kFormat},
               {"version", kVersion},
               {"job", subject.job},
               {"options", subject.options},
               {"input_bytes", subject.input_bytes},
               {"machine", subject.machine},
               {"warmup", results.warmup},
               {"repeats", results.repeats},
               {"baseline", results.baseline.empty() ? Written() : Written(results.baseline)},
               {"notes", results.notes}};
  for (const Measurement& measured : results.measurements) {
    json["settings"].push_back(entry_for(measured));
  }
  return json.dump(2, ' ', false, Written::error_handler_t::replace) + "\n";
}

Results read_baseline(const std::string& path) {
  const engine::Content content({.path = path, .head_bytes = kMostBytes});
  try {
    return results_in(Read::parse(content.bytes()), path);
  } catch (const Read::exception& error) {
    // The library's messages start with its own code, in brackets, and may quote much of the file.
    const std::string_view message = error.what();
    throw InputError(fmt::format("the baseline {} is damaged, or is not JSON: {}", path,
                                 message.substr(message.find("] ") + 2, 200)));
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("the baseline {} is damaged: {}", path, error.what()));
  }
}

}  // namespace understudy::harness
