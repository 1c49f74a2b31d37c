#include "benchmarks/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

using engine::Drill;

template <class Shown>
std::string label_of(const Setting& setting, const Shown& is_shown) {
  std::string label;
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    if (!is_shown(axis)) continue;
    label +=
        fmt::format("{}{}={}", label.empty() ? "" : " ", kAxisNames[axis], setting.values[axis]);
  }
  return label.empty() ? "defaults" : label;
}

// Empty if the setting can run.
std::string obstacle_to(const Setting& setting) {
  using enum Drill::Kind;
  const auto& values = setting.values;
  for (const Drill& drill : setting.drills()) {
    if (drill.kind == kFatal || drill.kind == kKillRoot || drill.kind == kKillNode) {
      return "no run on one host outlives that drill";
    }
    if (values[kRecovery] == "off") return "a run without recovery outlives no drill";
    if (drill.kind == kCutLinks &&
        (drill.moment == Drill::Moment::kReplay || drill.moment == Drill::Moment::kCheckpoint)) {
      return "nothing would show whether that drill has struck";
    }
    if (values[kProcesses] == "0" && drill.needs_processes()) {
      return "the drill strikes a worker process, and there is none";
    }
    if (values[kWorkers] != "auto" && drill.worker.value >= std::stoul(values[kWorkers])) {
      return fmt::format("there is no worker {}", drill.worker.value);
    }
    if (values[kDevice] == "cpu" && (drill.kind == kDeviceLost || drill.kind == kDeviceBusy)) {
      return "the drill strikes a GPU";
    }
  }
  return "";
}

std::vector<Setting> product_of(const Sweep& sweep) {
  std::vector<Setting> settings(1);
  for (std::size_t axis = 0; axis < sweep.size(); ++axis) {
    if (settings.size() * sweep[axis].size() > kMostSettings) {
      throw InputError(fmt::format("the lists make more than {} settings", kMostSettings));
    }
    std::vector<Setting> longer;
    for (const Setting& start : settings) {
      for (const std::string& value : sweep[axis]) longer.emplace_back(start).values[axis] = value;
    }
    settings = std::move(longer);
  }
  return settings;
}

}  // namespace

std::vector<Drill> parse_drills(const std::string& text) {
  std::vector<Drill> drills;
  std::istringstream parts(text + '+');
  for (std::string part; std::getline(parts, part, '+');) {
    if (part != kAxisDefaults[kFault]) drills.push_back(engine::parse_drill(part));
  }
  return drills;
}

std::vector<Drill> Setting::drills() const { return parse_drills(values[kFault]); }

std::vector<std::string> Setting::words() const {
  std::vector<std::string> words;
  for (std::size_t axis = 0; axis < kFault; ++axis) {
    if (values[axis] == kAxisDefaults[axis]) continue;
    words.push_back(fmt::format("--{}={}", kAxisNames[axis], values[axis]));
  }
  for (const Drill& drill : drills()) words.push_back("--fault=" + to_string(drill));
  return words;
}

std::string Setting::describe() const {
  return label_of(*this, [&](std::size_t axis) { return values[axis] != kAxisDefaults[axis]; });
}

Combinations combine(const Sweep& sweep) {
  const std::vector<Setting> all = product_of(sweep);
  Combinations combinations;
  for (const Setting& setting : all) {
    const std::string obstacle = obstacle_to(setting);
    if (obstacle.empty()) {
      combinations.settings.push_back(setting);
      continue;
    }
    const auto runs_this_fault = [&](const Setting& other) {
      return other.values[kFault] == setting.values[kFault] && obstacle_to(other).empty();
    };
    const std::string why = setting.describe() + ": " + obstacle;
    if (std::ranges::none_of(all, runs_this_fault)) throw InputError("cannot time " + why);
    combinations.left_out.push_back(why);
  }
  return combinations;
}

std::vector<std::string> labels_of(const std::vector<Setting>& settings) {
  if (settings.size() == 1) return {settings.front().describe()};
  std::array<bool, kAxisNames.size()> varies{};
  for (const Setting& setting : settings) {
    for (std::size_t axis = 0; axis < varies.size(); ++axis) {
      varies[axis] |= setting.values[axis] != settings.front().values[axis];
    }
  }
  std::vector<std::string> labels;
  labels.reserve(settings.size());
  for (const Setting& setting : settings) {
    labels.push_back(label_of(setting, [&](std::size_t axis) { return varies[axis]; }));
  }
  return labels;
}

}  // namespace understudy::harness
