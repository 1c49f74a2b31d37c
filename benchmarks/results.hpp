// The data types that hold a benchmark's measurements.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/samples.hpp"
#include "benchmarks/sweep.hpp"

namespace understudy::harness {

using benchmarks::Samples;

/// The first three come from a run's report. `kWhole` is from the program's start to its exit.
enum Figure : std::uint8_t { kLoad, kCompute, kWrite, kWhole, kCpu };
inline constexpr std::array kFigureNames{"load", "compute", "write", "whole", "cpu"};

/// What a setting resolved to on this machine.
struct Layout {
  std::uint32_t workers = 0;
  std::uint32_t processes = 0;
  std::uint32_t threads = 0;
  std::string device;  ///< "cpu" or "cuda".
};

/// What a run processes in its compute phase.
struct Work {
  double amount = 0;
  std::string unit;  ///< "edges", "rows" or "supersteps".
};

/// By how much a median is above the baseline's: 0.1 is a tenth more.
struct Change {
  enum class Verdict : std::uint8_t { kBetter, kNoise, kWorse, kUnknown };
  double share = 0;
  Verdict verdict = Verdict::kUnknown;
};
inline constexpr std::array kVerdictNames{"faster", "noise", "slower", "unsure"};

struct Comparison {
  std::array<Change, kFigureNames.size()> seconds;
  std::optional<double> memory_share;  ///< It comes from one run on each side, so has no verdict.
};

struct Measurement {
  Setting setting;
  Layout layout;
  Work work;
  std::uint64_t supersteps = 0;
  std::array<Samples, kFigureNames.size()> seconds;
  std::optional<std::uint64_t> peak_bytes;
  std::optional<Comparison> comparison;

  /// Nothing if the compute phase was too short for the clock.
  std::optional<double> throughput() const {
    const double compute = seconds[kCompute].median();
    return compute > 0 ? std::optional(work.amount / compute) : std::nullopt;
  }
};

/// What two benchmarks should have in common if they are to be compared.
struct Subject {
  std::string job;
  std::string options;  ///< The inputs, and the options that all settings share.
  std::uint64_t input_bytes = 0;
  std::string machine;
};

struct Results {
  Subject subject;
  std::uint32_t warmup = 0;
  std::uint32_t repeats = 0;
  std::vector<Measurement> measurements;
  std::string baseline;  ///< The name of its file, if there is one.
  std::vector<std::string> notes;

  std::vector<std::string> labels() const {
    std::vector<Setting> settings;
    settings.reserve(measurements.size());
    for (const Measurement& measurement : measurements) settings.push_back(measurement.setting);
    return labels_of(settings);
  }
};

}  // namespace understudy::harness
