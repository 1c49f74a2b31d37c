#include "cli/commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "cli/options/arguments.hpp"
#include "runs/launch/devices.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/launch/worker_layout.hpp"

namespace understudy::engine {
namespace {

std::string usability_text(const Obstacle& obstacle) {
  return obstacle.cause.empty() ? "usable" : obstacle.cause + ". Remedy: " + obstacle.remedy + ".";
}

void list_jobs(std::span<const detail::JobType> jobs) {
  std::vector<std::string> gpu_jobs;
  std::string obstacles;
  for (const detail::JobType& job : jobs) {
    const Obstacle obstacle = obstacle_in(job);
    if (obstacle.cause.empty()) gpu_jobs.push_back(job_name(job));
    if (!obstacle.cause.empty()) obstacles += obstacle.cause + ".\n";
  }
  if (!gpu_jobs.empty()) fmt::print("Jobs that run on a GPU: {}.\n", fmt::join(gpu_jobs, ", "));
  fmt::print("{}", obstacles);
}

}  // namespace

int devices_command(const std::string& command, Jobs jobs, Words words) {
  const auto arguments = parse_or_help(
      {command, "Lists the GPUs. If none is usable, says why and exits with 69."}, words);
  if (!arguments) return 0;
  fmt::print("CPU: {}\n", count_text(usable_cores(), "usable core", "usable cores"));
  const Survey survey = survey_devices(true);
  if (survey.devices.empty()) fmt::print("No GPU: {}\n", usability_text(survey.obstacle));
  for (const FoundDevice& device : survey.devices) {
    fmt::print("GPU {}: {}, {}, {:.1f} GB: {}\n", device.ordinal, device.model, device.architecture,
               static_cast<double>(device.memory_bytes) / 1e9, usability_text(device.obstacle));
  }
  if (!device_jobs().empty()) list_jobs(jobs);
  const bool any = std::ranges::any_of(
      survey.devices, [](const FoundDevice& device) { return device.obstacle.cause.empty(); });
  return exit_status(any ? RunStatus::kSucceeded : RunStatus::kUnavailable);
}

}  // namespace understudy::engine
