#include "runs/launch/job_factory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cctype>

#include "runs/check/trace.hpp"
#include "runs/inputs/bad_record_lists.hpp"
#include "runs/inputs/input_guard.hpp"
#include "runs/launch/fired_faults.hpp"
#include "storage/url.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

template <class Kind>
Kind& declared(Job& job, const std::string& name, const char* kind) {
  for (Kind* member : detail::JobAccess::all<Kind>(job)) {
    if (member->name() == name) return *member;
  }
  throw InputError(fmt::format("the job has no {} named '{}'", kind, name));
}

detail::InputSetup setup_of_readers(const JobDescription& job, const std::string& input) {
  detail::InputSetup setup = job.setups.at(input);
  setup.bad_list = bad_list_of_workers(job, input);
  const auto files = job.files.find(input);
  if (files != job.files.end() && is_url(files->second.path))
    setup.objects = files->second.content.stamp;
  return setup;
}

}  // namespace

std::string job_name(const detail::JobType& job) {
  if (job.name != nullptr) return job.name;
  std::string name = boost::core::demangle(job.type->name());
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return name;
}

std::vector<std::string> job_names(std::span<const detail::JobType> jobs) {
  std::vector<std::string> names;
  for (const detail::JobType& job : jobs) {
    std::string name = job_name(job);
    if (std::ranges::count(names, name) != 0) {
      throw FatalError("the program has two jobs named '" + name +
                       "'; set a different kName in one of them");
    }
    names.push_back(std::move(name));
  }
  return names;
}

std::optional<DeviceJob> device_job(const detail::JobType& job) {
  // Matches by name, since nvcc and g++ mangle anonymous namespaces differently.
  for (const DeviceJob& built : device_jobs()) {
    if (job_name(built.type) == job_name(job)) return built;
  }
  return std::nullopt;
}

std::unique_ptr<Job> make_job(const detail::JobType& type, const JobDescription& job) {
  std::unique_ptr<Job> made = type.make();
  for (const auto& [name, text] : job.parameters) {
    declared<detail::ParameterBase>(*made, name, "parameter").parse(text);
  }
  for (const auto& [name, path] : job.inputs) declared<Input>(*made, name, "input").set_path(path);
  for (const auto& [name, setup] : job.setups)
    declared<Input>(*made, name, "input").set_setup(setup_of_readers(job, name));
  for (const auto& [name, shape] : job.results) {
    if (!name.empty()) declared<NamedOutput>(*made, name, "output");
  }
  return made;
}

JobServices make_services(const detail::JobType& type, const JobDescription& job) {
  return {
      .make_job =
          [type, job, guard = std::make_shared<InputGuard>(job)](bool for_device) {
            auto instance = make_job(for_device ? device_job(type).value().type : type, job);
            guard->watch(*instance);
            return instance;
          },
      .open_gpu = [type](int ordinal) { return device_job(type).value().backend->open(ordinal); },
      .write_parts =
          [shapes = job.results](const RunStore& store, const PartOwner& owner,
                                 const std::function<void(Output&)>& fill) {
            return write_parts(store, shapes, owner, fill);
          },
      .on_fault = std::bind_front(mark_fault_as_fired, job.staging_folder),
      .tracer = tracer_for(job.tracing)};
}

JobServices make_services(std::span<const detail::JobType> jobs, const std::string& encoded) {
  const JobDescription job = decode_job(encoded);
  const auto type = std::ranges::find(jobs, job.name, job_name);
  if (type == jobs.end()) throw FatalError("a worker process has no job named " + job.name);
  return make_services(*type, job);
}

}  // namespace understudy::engine
