// `understudy::main`: makes a program, with every command and option of `understudy`, from jobs.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <type_traits>
#include <typeinfo>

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
JobType job_type() {
  static_assert(std::is_base_of_v<Job, T>, "a job derives from Actor<Message> or GraphActor");
  JobType job{.type = &typeid(T),
              .make = []() -> std::unique_ptr<Job> { return std::make_unique<T>(); }};
  if constexpr (requires { T::kName; }) job.name = T::kName;
  if constexpr (requires { T::kSummary; }) job.summary = T::kSummary;
  return job;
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
