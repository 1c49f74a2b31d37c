#include "supervision/core/device_health.hpp"

#include "supervision/core/placement.hpp"

namespace understudy::engine {
namespace {

// A device is avoided at its second failure, or when it is still busy at the sixth try.
constexpr std::uint32_t kWeightOfBusy = 1;
constexpr std::uint32_t kWeightOfFailure = 3;
constexpr std::uint32_t kWeightToAvoid = 6;

}  // namespace

DeviceHealth::DeviceHealth(const TreeOptions& options, std::vector<int> devices)
    : options_(options), usable_(std::move(devices)) {}

std::optional<int> DeviceHealth::device_of(WorkerId worker, const Hosting& hosting) const {
  const Placement placement(options_);
  const auto given = given_.find(placement.process_of(worker));
  return given == given_.end() ? std::nullopt
                               : Placement::device_of(worker, hosting, given->second);
}

std::optional<int> DeviceHealth::record_failure(WorkerId worker, const Hosting& hosting,
                                                FailureKind kind, Round round, Seconds now) {
  const std::optional<int> device = device_of(worker, hosting);
  if (!device) return std::nullopt;
  FailureCount& recent = failure_counts_[{*device, Placement(options_).process_of(worker)}];
  // As in the restart budget, failures expire only after both time and progress.
  if (round > recent.round && now - recent.time > options_.restarts.window) recent.weight = 0;
  const std::uint32_t weight = kind == FailureKind::kDeviceBusy ? kWeightOfBusy : kWeightOfFailure;
  recent = {recent.weight + weight, round, now};
  if (recent.weight < kWeightToAvoid || std::erase(usable_, *device) == 0) return std::nullopt;
  return device;
}

}  // namespace understudy::engine
