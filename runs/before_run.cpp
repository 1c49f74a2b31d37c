#include "runs/before_run.hpp"

#include "runs/paths.hpp"
#include "understudy/launch.hpp"

namespace understudy::engine {
namespace {

using detail::JobAccess;

void require_no_output(const RunRequest& request, const std::string& input) {
  bool taken = same_regular_file(request.output, input);
  for (const auto& [name, path] : request.outputs) taken = taken || same_regular_file(path, input);
  if (taken) throw InputError("an output cannot go to " + input + ": the job reads that file");
}

}  // namespace

Consultation consult(const RunRequest& request, JobDescription& job) {
  const std::unique_ptr<Job> instance = make_job(request.job, job);
  Launch launch;
  instance->before_run(launch);
  const detail::Decisions& decided = detail::LaunchAccess::decisions(launch);
  if (decided.skipped) throw Skipped(*decided.skipped);

  Consultation consultation{.declared = declared_by(*instance)};
  for (const auto* parameter : JobAccess::all<detail::ParameterBase>(*instance)) {
    if (parameter->is_changeable()) consultation.changeable.insert("--" + parameter->name());
    if (auto text = parameter->text()) job.parameters[parameter->name()] = *text;
  }
  for (const Input* input : JobAccess::all<Input>(*instance)) {
    const auto given = job.inputs.find(input->name());
    if (input->path() == (given != job.inputs.end() ? given->second : "")) continue;
    require_no_output(request, input->path());
    replace_input(*input, job);
  }
  if (decided.expected_supersteps > 0) {
    consultation.expected_supersteps = decided.expected_supersteps;
  }
  return consultation;
}

}  // namespace understudy::engine
