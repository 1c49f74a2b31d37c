// The settings that a benchmark compares: every combination of the values given for six options.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "actors/faults/fault_spec.hpp"

namespace understudy::harness {

enum Axis : std::uint8_t { kWorkers, kProcesses, kThreads, kDevice, kRecovery, kFault };

/// The options of `run`, without their dashes, and the values that stand for leaving them out.
inline constexpr std::array kAxisNames{"workers", "processes", "threads",
                                       "device",  "recovery",  "fault"};
inline constexpr std::array kAxisDefaults{"auto", "auto", "auto", "auto", "confined", "none"};

inline constexpr std::size_t kMostSettings = 1000;

/// The values of each axis, in canonical form, since a baseline's settings are found by them.
using Sweep = std::array<std::vector<std::string>, kAxisNames.size()>;

struct Setting {
  std::array<std::string, kAxisNames.size()> values;

  bool operator==(const Setting&) const = default;

  std::vector<engine::FaultSpec> faults() const;
  /// As options of `run`.
  std::vector<std::string> words() const;
  /// Such as "workers=2 recovery=off".
  std::string describe() const;
};

/// Reads "none", or injected faults joined by '+'. Throws InputError.
std::vector<engine::FaultSpec> parse_faults(const std::string& text);

struct Combinations {
  std::vector<Setting> settings;
  std::vector<std::string> left_out;  ///< The reason for each combination that cannot run.
};

/// Throws InputError if there are too many, or if some fault can run in none of them.
Combinations combine(const Sweep& sweep);

/// Labels each setting with the values that vary. A single setting gets its full description.
std::vector<std::string> labels_of(const std::vector<Setting>& settings);

}  // namespace understudy::harness
