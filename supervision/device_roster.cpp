#include "supervision/device_roster.hpp"

#include "supervision/placement.hpp"

namespace understudy::engine {
namespace {

// A device is avoided at its second failure, or when it is still busy at the sixth try.
constexpr std::uint32_t kWeightOfBusy = 1;
constexpr std::uint32_t kWeightOfFailure = 3;
constexpr std::uint32_t kWeightToAvoid = 6;

}  // namespace

DeviceRoster::DeviceRoster(const TreeOptions& options)
    : options_(options), usable_(options.devices) {}

std::optional<int> DeviceRoster::device_of(WorkerId worker) const {
  const Placement placement(options_);
  const auto given = given_.find(placement.process_of(worker));
  return given == given_.end() ? std::nullopt : placement.device_of(worker, given->second);
}

std::optional<int> DeviceRoster::blame(WorkerId worker, FailureKind kind, Round round,
                                       Seconds now) {
  const std::optional<int> device = device_of(worker);
  if (!device) return std::nullopt;
  Strikes& strikes = strikes_[{*device, Placement(options_).process_of(worker)}];
  // As in the restart budget, it takes both time and progress to be forgiven.
  if (round > strikes.round && now - strikes.time > options_.restarts.window) strikes.weight = 0;
  const std::uint32_t weight = kind == FailureKind::kDeviceBusy ? kWeightOfBusy : kWeightOfFailure;
  strikes = {strikes.weight + weight, round, now};
  if (strikes.weight < kWeightToAvoid || std::erase(usable_, *device) == 0) return std::nullopt;
  return device;
}

}  // namespace understudy::engine
