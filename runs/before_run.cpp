#include "runs/before_run.hpp"

#include <fmt/core.h>

#include <boost/core/demangle.hpp>

#include "runs/paths.hpp"
#include "understudy/aggregate.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/launch.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {
namespace {

using detail::JobAccess;

std::string type_of(const detail::Member& member) {
  return fmt::format("{} with values of {} bytes", boost::core::demangle(typeid(member).name()),
                     member.value_bytes());
}

void require_no_output(const RunRequest& request, const std::string& input) {
  bool taken = same_regular_file(request.output, input);
  for (const auto& [name, path] : request.outputs) taken = taken || same_regular_file(path, input);
  if (taken) throw InputError("an output cannot go to " + input + ": the job reads that file");
}

}  // namespace

// States are stored by name, and the others by their order.
std::map<std::string, std::string> declared_by(Job& job) {
  std::map<std::string, std::string> declared;
  for (const auto* state : JobAccess::all<detail::StateBase>(job)) {
    declared["the state '" + state->name() + "'"] = type_of(*state);
  }
  for (int number = 0; const auto* aggregate : JobAccess::all<detail::AggregateBase>(job)) {
    declared[fmt::format("aggregate {}", ++number)] =
        aggregate->name() + ", " + type_of(*aggregate);
  }
  for (int number = 0; const auto* channel : JobAccess::all<detail::ChannelBase>(job)) {
    declared[fmt::format("channel {}", ++number)] = channel->name() + ", " + type_of(*channel);
  }
  return declared;
}

Consultation consult(const RunRequest& request, JobDescription& job) {
  const std::unique_ptr<Job> instance = make_job(request.job, job);
  Launch launch;
  instance->before_run(launch);
  const detail::Decisions& decided = detail::LaunchAccess::decisions(launch);
  if (decided.skipped) throw Skipped(*decided.skipped);

  for (const auto* parameter : JobAccess::all<detail::ParameterBase>(*instance)) {
    if (auto text = parameter->text()) job.parameters[parameter->name()] = *text;
  }
  for (const Input* input : JobAccess::all<Input>(*instance)) {
    if (input->path() == job.inputs.at(input->name())) continue;
    require_no_output(request, input->path());
    replace_input(*input, job);
  }
  Consultation consultation{.declared = declared_by(*instance)};
  if (decided.expected_supersteps > 0) {
    consultation.expected_supersteps = decided.expected_supersteps;
  }
  return consultation;
}

}  // namespace understudy::engine
