#include "runs/launch/resolve.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/files/paths.hpp"
#include "formats/bytes/part_files.hpp"
#include "formats/source.hpp"
#include "runs/inputs/input_objects.hpp"
#include "runs/launch/job_factory.hpp"
#include "storage/url.hpp"
#include "understudy/launch.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;
using detail::JobAccess;

// Returns a path by which the worker processes reach the file too, or nothing for a pipe.
std::optional<std::string> checked_input(const std::string& given) {
  const std::string path = given == "-" ? "/dev/stdin" : given;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  const bool is_open = !error && follow(path).descriptor;
  if (!is_open && ::access(path.c_str(), R_OK) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", given, last_error()));
  }
  if (is_character_file(status) || is_block_file(status)) {
    throw InputError((given == "-" ? "standard input" : given) +
                     " is a terminal or a device; name a file, or pipe the data in");
  }
  if (!is_regular_file(status) && !is_directory(status)) return std::nullopt;
  if (!is_open) return path;
  // A here-document is a file with no name, and a script may have read the first lines of a file.
  const fs::path name = fs::canonical(path, error);
  const bool from_start = ::lseek(*follow(path).descriptor, 0, SEEK_CUR) <= 0;
  return !error && from_start ? std::optional(name.string()) : std::nullopt;
}

void add_stamps(const Input& input, JobDescription& description) {
  std::vector<std::string> files = files_at(input.location());
  std::ranges::copy(input.companions(), std::back_inserter(files));
  for (const std::string& file : files) {
    const fs::path place = fs::absolute(file);
    description.stamps[fs::weakly_canonical(place.parent_path()) / place.filename()] =
        fresh_stamp_of(file);
  }
  InputFiles& described = description.files[input.name()] = {input.location(), input.companions()};
  described.content.stamp = stamp_files(described);
}

void add_objects(const Input& input, bool may_be_gone, JobDescription& description) {
  const ObjectListing listing = list_input(input.location(), input.companions());
  if (listing.parts.empty() && !may_be_gone) refuse_missing_object(listing.url);
  for (const auto* objects : {&listing.parts, &listing.companions}) {
    for (const auto& [url, size, etag] : *objects)
      description.stamps[url] = fmt::format("{} bytes, ETag {}", size, etag);
  }
  description.files[input.name()] = {
      listing.url, input.companions(), {encode(listing), digest_of_objects(listing)}};
}

// The format and column options describe only the first input. The others apply to every input.
detail::InputSetup setup_for(const RunRequest& request, const std::string& name, bool is_first) {
  detail::InputSetup setup{.options = request.reading};
  if (!is_first)
    std::erase_if(setup.options, [](const auto& option) {
      return option.first == "--format" || option.first == "--columns" || option.first == "--id" ||
             option.first == "--from-result";
    });
  if (request.earlier_results.contains(name)) add_form_of_result(request.inputs.at(name), setup);
  if (!parse_read_options(setup.options).bad_records) return setup;
  fs::path list = request.bad_records;
  if (list.empty()) {
    const bool beside = !follow(request.output).descriptor &&
                        (!fs::exists(request.output) || fs::is_regular_file(request.output));
    list = beside ? request.output.native() + ".bad-records.csv" : kDefaultBadRecords;
  }
  if (!is_first) list.replace_extension(name + list.extension().native());
  setup.bad_list = list;
  return setup;
}

void describe_inputs(Job& job, const RunRequest& request, JobDescription& description) {
  for (Input* input : JobAccess::all<Input>(job)) {
    const std::string given = input->location();
    detail::InputSetup setup = setup_for(request, input->name(), description.setups.empty());
    if (given.empty() && input->is_optional()) {
      description.setups[input->name()] = std::move(setup);
      continue;
    }
    if (given.empty()) {
      throw InputError(fmt::format("{} needs its input '{}' ({})", description.name, input->name(),
                                   input->help()));
    }
    std::error_code unreadable;
    const bool is_copied = request.takeover && request.takeover->pipes.contains(input->name());
    if (is_url(given)) {
      add_objects(*input, request.resumes_checkpoint, description);
    } else if (request.resumes_checkpoint && !is_copied && given != "-" &&
               !fs::exists(given, unreadable)) {
      add_stamps(*input, description);  // The checkpoint stands in for it.
    } else if (const std::optional<std::string> path =
                   is_copied ? std::nullopt : checked_input(given)) {
      input->set_path(*path);
      add_stamps(*input, description);
    } else {
      input->set_path(given == "-" ? "/dev/stdin" : given);
      setup.name = input->location() == "/dev/stdin" ? "standard input" : given;
      description.piped[input->name()] = request.interpreted.value_or(InterpretedJob()).data_digest;
    }
    description.inputs[input->name()] = input->location();
    description.setups[input->name()] = std::move(setup);
  }
}

void require_no_output(const RunRequest& request, const std::string& input) {
  bool taken = same_regular_file(request.output, input);
  for (const auto& [name, path] : request.outputs) taken = taken || same_regular_file(path, input);
  if (taken) throw InputError("an output cannot go to " + input + ": the job reads that file");
}

void replace_input(const Input& input, JobDescription& job) {
  if (is_url(input.location())) {
    add_objects(input, false, job);
  } else if (checked_input(input.location())) {
    add_stamps(input, job);
  } else {
    throw InputError("the job's before_run has set a pipe as its input '" + input.name() + "'");
  }
  job.inputs[input.name()] = input.location();
  detail::InputSetup& setup = job.setups[input.name()];
  setup.name = input.setup().name;
  setup.unpacked = input.setup().unpacked;
}

}  // namespace

JobDescription describe_job(const RunRequest& request) {
  const auto shape_of = [&](const fs::path& path, std::optional<std::uint64_t> top) {
    const auto format = path.has_extension() ? std::nullopt : request.output_format;
    return ResultShape{format.value_or(result_format_for(path)), top,
                       compression_for(path.native())};
  };
  JobDescription description{.name = job_name(request.job),
                             .results = {{"", shape_of(request.output, request.top)}}};
  for (const auto& [name, path] : request.outputs) description.results[name] = shape_of(path, {});
  if (request.interpreted) description.code_digest = request.interpreted->code_digest;
  const std::unique_ptr<Job> job = make_job(
      request.job,
      {.parameters = request.parameters, .inputs = request.inputs, .results = description.results});
  if (request.tolerance && !job->tolerates_lost_workers()) {
    throw InputError("--tolerate-workers is refused: " + description.name +
                     " does not declare that it can do without some workers");
  }
  if (request.top && !job->accepts_top()) {
    throw InputError("--top needs rows of an id and a value, and " + description.name +
                     " writes no such rows");
  }
  for (const auto* parameter : JobAccess::all<detail::ParameterBase>(*job)) {
    if (auto text = parameter->text()) description.parameters[parameter->name()] = *text;
  }
  describe_inputs(*job, request, description);
  description.tracing = request.tracing;
  return description;
}

PreRunResult call_before_run(const RunRequest& request, JobDescription& job) {
  const std::unique_ptr<Job> instance = make_job(request.job, job);
  Launch launch;
  instance->before_run(launch);
  const detail::Decisions& decided = detail::LaunchAccess::decisions(launch);
  if (decided.skipped) throw Skipped(*decided.skipped);

  PreRunResult pre_run{.declared = declared_by(*instance)};
  for (const auto* parameter : JobAccess::all<detail::ParameterBase>(*instance)) {
    if (parameter->is_changeable()) pre_run.changeable.insert("--" + parameter->name());
    if (auto text = parameter->text()) job.parameters[parameter->name()] = *text;
  }
  for (const Input* input : JobAccess::all<Input>(*instance)) {
    const auto given = job.inputs.find(input->name());
    if (input->location() == (given != job.inputs.end() ? given->second : "")) continue;
    require_no_output(request, input->location());
    replace_input(*input, job);
  }
  if (decided.expected_supersteps > 0) {
    pre_run.expected_supersteps = decided.expected_supersteps;
  }
  return pre_run;
}

}  // namespace understudy::engine
