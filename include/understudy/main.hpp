// `understudy::main`: makes a program, with every command and option of `understudy`, from jobs.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <type_traits>
#include <typeinfo>

#include "understudy/detail/device.hpp"
#include "understudy/job.hpp"

namespace understudy {
namespace detail {

struct JobType {
  const std::type_info* type = nullptr;
  const char* name = nullptr;  ///< Null: the class's own name, in lower case.
  const char* summary = "";
  std::unique_ptr<Job> (*make)() = nullptr;
};

template <class T>
JobType describe() {
  static_assert(std::is_base_of_v<Job, T>, "a job derives from Actor<Message> or GraphActor");
  JobType job{.type = &typeid(T),
              .make = []() -> std::unique_ptr<Job> { return std::make_unique<T>(); }};
  if constexpr (requires { T::kName; }) job.name = T::kName;
  if constexpr (requires { T::kSummary; }) job.summary = T::kSummary;
  return job;
}

// A job's source is compiled twice, since nvcc's code for the host calls each kernel through a
// pointer. Only static initialisers run in the copy for devices, and they hand its jobs over.
class DeviceBackend;
const DeviceBackend& linked_backend();
bool add_device_job(const JobType& job, const DeviceBackend& backend);

template <class T>
inline const bool kAddedForDevices = add_device_job(describe<T>(), linked_backend());

template <class T>
JobType job_type() {
#ifdef UNDERSTUDY_DEVICE_CODE
  static_cast<void>(&kAddedForDevices<T>);
#endif
  return describe<T>();
}

int run_program(int argc, char** argv, std::span<const JobType> jobs);

}  // namespace detail

/// The whole of a program's `main`:
///
///     int main(int argc, char** argv) { return understudy::main<PageRank>(argc, argv); }
///
/// A job's name on the command line is its class's name in lower case, or its `kName`. Its
/// `kSummary`, if it has one, is its line in `--help`. Both are `static constexpr const char*`.
///
/// Worker processes run this same program, so code before the call runs in each of them.
template <class... Jobs>
int main(int argc, char** argv) {
  const std::array<detail::JobType, sizeof...(Jobs)> jobs{detail::job_type<Jobs>()...};
  return detail::run_program(argc, argv, jobs);
}

}  // namespace understudy
