// Makes instances of a job from its description, in any process of a run.
#pragma once

#include "kernels/device.hpp"
#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// The name by which the command line knows a job.
std::string job_name(const detail::JobType& job);

/// Throws FatalError if two jobs have one name.
std::vector<std::string> job_names(std::span<const detail::JobType> jobs);

/// The same job as it was compiled for devices, if it was.
std::optional<DeviceJob> device_job(const detail::JobType& job);

/// An instance with its parameters and inputs set. Throws InputError if one is not declared.
std::unique_ptr<Job> make_job(const detail::JobType& type, const JobDescription& job);

JobServices make_services(const detail::JobType& type, const JobDescription& job);

/// In a worker process: the services for an encoded description of one of `jobs`.
JobServices make_services(std::span<const detail::JobType> jobs, const std::string& encoded);

}  // namespace understudy::engine
