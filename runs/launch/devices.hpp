// Choosing where a run's kernels run.
#pragma once

#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/request.hpp"

namespace understudy::engine {

/// Why the job cannot use a GPU on any host; an empty cause if it can.
Obstacle obstacle_in(const detail::JobType& job);

/// The GPUs that this program finds. See `DeviceBackend::survey`.
Survey survey_devices(bool tries);

struct DeviceChoice {
  std::vector<int> ordinals;  ///< All of one model. None: the CPU.
  std::string model;
  std::string note;  ///< One line for the user; empty if the CPU was asked for, or is all there is.
};

/// This host's usable GPUs of a model; none for "". Throws Unavailable if it has no such GPU.
std::vector<int> devices_of_model(const std::string& model);

/// Throws Unavailable if the request insists on a GPU and there is none for its job.
DeviceChoice choose_devices(const RunRequest& request, const JobDescription& job);

}  // namespace understudy::engine
