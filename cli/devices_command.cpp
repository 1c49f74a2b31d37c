#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/arguments.hpp"
#include "runs/devices.hpp"
#include "runs/job_description.hpp"
#include "runs/machine.hpp"

namespace understudy::engine {
namespace {

std::string verdict(const Obstacle& obstacle) {
  return obstacle.cause.empty() ? "usable" : obstacle.cause + ". Remedy: " + obstacle.remedy + ".";
}

void list_jobs(std::span<const detail::JobType> jobs) {
  std::vector<std::string> able;
  std::string unable;
  for (const detail::JobType& job : jobs) {
    const Obstacle obstacle = obstacle_in(job);
    if (obstacle.cause.empty()) able.push_back(job_name(job));
    if (!obstacle.cause.empty()) unable += obstacle.cause + ".\n";
  }
  if (!able.empty()) fmt::print("Jobs that run on a GPU: {}.\n", fmt::join(able, ", "));
  fmt::print("{}", unable);
}

}  // namespace

int devices_command(const std::string& command, std::span<const detail::JobType> jobs,
                    std::span<const std::string> words) {
  const auto arguments =
      parse_or_help({command,
                     "Lists the GPUs, or why there is none. It exits with 69 if none is usable.",
                     {},
                     ""},
                    words);
  if (!arguments) return 0;
  fmt::print("CPU: {} usable core{}\n", usable_cores(), usable_cores() > 1 ? "s" : "");
  const Survey survey = survey_devices(true);
  if (survey.devices.empty()) fmt::print("No GPU: {}\n", verdict(survey.obstacle));
  for (const FoundDevice& device : survey.devices) {
    fmt::print("GPU {}: {}, {}, {:.1f} GB: {}\n", device.ordinal, device.model, device.architecture,
               static_cast<double>(device.memory_bytes) / 1e9, verdict(device.obstacle));
  }
  if (!device_jobs().empty()) list_jobs(jobs);
  const bool any = std::ranges::any_of(
      survey.devices, [](const FoundDevice& device) { return device.obstacle.cause.empty(); });
  return exit_status(any ? RunStatus::kSucceeded : RunStatus::kUnavailable);
}

}  // namespace understudy::engine
