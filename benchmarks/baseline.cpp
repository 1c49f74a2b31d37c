#include "benchmarks/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/results_file.hpp"
#include "understudy/errors.hpp"

namespace understudy::harness {
namespace {

constexpr double kDeviationsAtFivePercent = 1.96;
constexpr double kClockTickSeconds = 1e-6;

// A difference is noise unless Mann and Whitney's rank test finds it at about the 5% level.
Change change_between(const Samples& before, const Samples& now) {
  Change change{.share = std::max(now.median(), kClockTickSeconds) /
                             std::max(before.median(), kClockTickSeconds) -
                         1};
  if (std::min(before.sorted().size(), now.sorted().size()) < kLeastSamples) return change;
  // Over all pairs of an old and a new time: the number that grew, minus the number that shrank.
  double lead = 0;
  const std::vector<double>& old = before.sorted();
  for (const double seconds : now.sorted()) {
    const auto [shorter_end, longer_begin] = std::equal_range(old.begin(), old.end(), seconds);
    lead += static_cast<double>((shorter_end - old.begin()) - (old.end() - longer_begin));
  }
  const auto m = static_cast<double>(old.size());
  const auto n = static_cast<double>(now.sorted().size());
  const double deviation = std::sqrt(m * n * (m + n + 1) / 3);
  using enum Change::Verdict;
  const bool clear = std::abs(lead) >= kDeviationsAtFivePercent * deviation;
  change.verdict = !clear ? kNoise : lead > 0 ? kWorse : kBetter;
  return change;
}

}  // namespace

Baseline::Baseline(std::string path, const std::string& job, const std::vector<Setting>& settings,
                   bool for_verdicts)
    : path_(std::move(path)), earlier_(read_baseline(path_)) {
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("the baseline {} {}", path_, why));
  };
  if (earlier_.subject.job != job) {
    throw refusal(fmt::format("is of the job '{}', not of '{}'", earlier_.subject.job, job));
  }
  if (std::ranges::none_of(settings, [&](const Setting& one) { return find(one) != nullptr; })) {
    throw refusal("has none of these settings; its first is " +
                  earlier_.measurements.front().setting.describe());
  }
  if (!for_verdicts) return;
  for (const Setting& setting : settings) {
    const Measurement* before = find(setting);
    if (before == nullptr) {
      throw refusal(fmt::format("lacks {}, which --max-regression needs", setting.describe()));
    }
    for (const Samples& samples : before->seconds) {
      if (samples.sorted().size() >= kLeastSamples) continue;
      throw refusal(fmt::format("needs {} repeats to tell a regression from noise", kLeastSamples));
    }
  }
}

void Baseline::compare(Results& results) const {
  results.baseline = path_;
  const Subject& then = earlier_.subject;
  const Subject& now = results.subject;
  if (then.options != now.options) {
    results.notes.push_back(
        fmt::format("The baseline ran with other options: '{}'.", then.options));
  }
  if (then.input_bytes != now.input_bytes) {
    results.notes.push_back(fmt::format("The baseline's input had {} bytes, and this one has {}.",
                                        then.input_bytes, now.input_bytes));
  }
  if (then.machine != now.machine) {
    results.notes.push_back(fmt::format("The baseline ran on another machine: {}.", then.machine));
  }
  for (Measurement& measured : results.measurements) {
    const Measurement* before = find(measured.setting);
    if (before == nullptr) continue;
    Comparison& comparison = measured.comparison.emplace();
    for (std::size_t figure = 0; figure < kFigureNames.size(); ++figure) {
      comparison.seconds[figure] =
          change_between(before->seconds[figure], measured.seconds[figure]);
    }
    if (measured.peak_bytes && before->peak_bytes > 0U) {
      comparison.memory_share =
          static_cast<double>(*measured.peak_bytes) / static_cast<double>(*before->peak_bytes) - 1;
    }
  }
}

const Measurement* Baseline::find(const Setting& setting) const {
  const auto found = std::ranges::find(earlier_.measurements, setting, &Measurement::setting);
  return found == earlier_.measurements.end() ? nullptr : &*found;
}

std::vector<std::string> regressions(const Results& results, double share) {
  std::vector<std::string> found;
  for (const Measurement& measured : results.measurements) {
    if (!measured.comparison) continue;
    for (const Figure figure : {kCompute, kWhole}) {
      const Change& change = measured.comparison->seconds[figure];
      if (change.verdict != Change::Verdict::kWorse || change.share <= share) continue;
      found.push_back(fmt::format("{}: {} takes {:.1f}% longer than in {}",
                                  measured.setting.describe(), kFigureNames[figure],
                                  100 * change.share, results.baseline));
    }
  }
  return found;
}

}  // namespace understudy::harness
