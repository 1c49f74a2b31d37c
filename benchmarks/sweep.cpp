#include "benchmarks/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

using engine::FaultSpec;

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
  using enum FaultSpec::Kind;
  const auto& values = setting.values;
  for (const FaultSpec& fault : setting.faults()) {
    if (fault.kind == kFatal || fault.kind == kKillRoot || fault.kind == kKillNode) {
      return "no run on one host outlives that drill (injected fault)";
    }
    if (values[kRecovery] == "off")
      return "a run without recovery outlives no drill (injected fault)";
    if (fault.kind == kCutLinks && (fault.moment == FaultSpec::Moment::kReplay ||
                                    fault.moment == FaultSpec::Moment::kCheckpoint)) {
      return "nothing would show whether that fault has fired";
    }
    if (values[kProcesses] == "0" && fault.needs_processes()) {
      return "that fault needs a worker process, and there is none";
    }
    if (values[kWorkers] != "auto" && fault.worker.value >= std::stoul(values[kWorkers])) {
      return fmt::format("there is no worker {}", fault.worker.value);
    }
    if (values[kDevice] == "cpu" && (fault.kind == kDeviceLost || fault.kind == kDeviceBusy)) {
      return "that fault needs a GPU";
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

std::vector<FaultSpec> parse_faults(const std::string& text) {
  std::vector<FaultSpec> faults;
  std::istringstream parts(text + '+');
  for (std::string part; std::getline(parts, part, '+');) {
    if (part != kAxisDefaults[kFault]) faults.push_back(engine::parse_fault(part));
  }
  return faults;
}

std::vector<FaultSpec> Setting::faults() const { return parse_faults(values[kFault]); }

std::vector<std::string> Setting::words() const {
  std::vector<std::string> words;
  for (std::size_t axis = 0; axis < kFault; ++axis) {
    if (values[axis] == kAxisDefaults[axis]) continue;
    words.push_back(fmt::format("--{}={}", kAxisNames[axis], values[axis]));
  }
  for (const FaultSpec& fault : faults()) words.push_back("--fault=" + to_string(fault));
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
