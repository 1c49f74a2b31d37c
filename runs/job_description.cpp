#include "runs/job_description.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cctype>

#include "formats/part_files.hpp"
#include "formats/source.hpp"
#include "runs/devices.hpp"
#include "runs/fired_drills.hpp"
#include "runs/input_guard.hpp"
#include "runs/paths.hpp"
#include "runs/trace.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;
using detail::JobAccess;
using Texts = std::map<std::string, std::string>;
using Setups = std::map<std::string, detail::InputSetup>;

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

template <class Kind>
Kind& declared(Job& job, const std::string& name, const char* kind) {
  for (Kind* member : JobAccess::all<Kind>(job)) {
    if (member->name() == name) return *member;
  }
  throw InputError(fmt::format("the job has no {} named '{}'", kind, name));
}

std::unique_ptr<Job> build(const detail::JobType& type, const Texts& parameters,
                           const Texts& inputs, const Setups& setups = {}) {
  std::unique_ptr<Job> job = type.make();
  for (const auto& [name, text] : parameters) {
    declared<detail::ParameterBase>(*job, name, "parameter").parse(text);
  }
  for (const auto& [name, path] : inputs) declared<Input>(*job, name, "input").set_path(path);
  for (const auto& [name, setup] : setups) declared<Input>(*job, name, "input").set_setup(setup);
  return job;
}

void add_stamps(const Input& input, JobDescription& description) {
  std::vector<std::string> files = files_at(input.path());
  std::ranges::copy(input.companions(), std::back_inserter(files));
  for (const std::string& file : files) {
    const fs::path place = fs::absolute(file);
    description.stamps[fs::weakly_canonical(place.parent_path()) / place.filename()] =
        fresh_stamp_of(file);
  }
  InputFiles& described = description.files[input.name()] = {input.path(), input.companions()};
  described.content.stamp = stamp_files(described);
}

// The format and the columns are those of one file. The other options tell of a user's habits.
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
    list = beside ? request.output.native() + ".bad-records.csv" : "understudy-bad-records.csv";
  }
  if (!is_first) list.replace_extension(name + list.extension().native());
  setup.bad_list = list;
  return setup;
}

void describe_inputs(Job& job, const RunRequest& request, JobDescription& description) {
  for (Input* input : JobAccess::all<Input>(job)) {
    const std::string given = input->path();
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
    if (request.resumes_checkpoint && given != "-" && !fs::exists(given, unreadable)) {
      add_stamps(*input, description);  // The checkpoint stands in for it.
    } else if (const std::optional<std::string> path = checked_input(given)) {
      input->set_path(*path);
      add_stamps(*input, description);
    } else {
      input->set_path(given == "-" ? "/dev/stdin" : given);
      setup.name = input->path() == "/dev/stdin" ? "standard input" : given;
      description.piped[input->name()];
    }
    description.inputs[input->name()] = input->path();
    description.setups[input->name()] = std::move(setup);
  }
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
      throw FatalError("the program has two jobs named '" + name + "'; give one a kName");
    }
    names.push_back(std::move(name));
  }
  return names;
}

JobDescription describe_job(const RunRequest& request) {
  JobDescription description{.name = job_name(request.job),
                             .results = {{"",
                                          {result_format_for(request.output), request.top,
                                           compression_for(request.output.native())}}}};
  const std::unique_ptr<Job> job = build(request.job, request.parameters, request.inputs);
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
  for (const auto& [name, path] : request.outputs) {
    declared<NamedOutput>(*job, name, "output");
    description.results[name] = {result_format_for(path), {}, compression_for(path.native())};
  }
  describe_inputs(*job, request, description);
  description.tracing = request.tracing;
  return description;
}

std::unique_ptr<Job> make_job(const detail::JobType& type, const JobDescription& job) {
  return build(type, job.parameters, job.inputs, job.setups);
}

void replace_input(const Input& input, JobDescription& job) {
  if (!checked_input(input.path())) {
    throw InputError("the job's before_run has set a pipe as its input '" + input.name() + "'");
  }
  job.inputs[input.name()] = input.path();
  job.setups[input.name()] = input.setup();
  add_stamps(input, job);
}

std::optional<std::uint64_t> input_bytes(const JobDescription& job) {
  std::optional<std::uint64_t> bytes;
  for (const auto& [name, path] : job.inputs) {
    for (const std::string& file : files_at(path)) {
      bytes = bytes.value_or(0) + (fs::exists(file) ? fs::file_size(file) : 0);
    }
  }
  return bytes;
}

std::map<std::string, InputContent> contents_of(const JobDescription& job) {
  std::map<std::string, InputContent> contents;
  for (const auto& [name, input] : job.files) contents[name] = input.content;
  return contents;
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
          [shapes = job.results](const RunStore& store, const Author& author,
                                 const std::function<void(Output&)>& fill) {
            return write_parts(store, shapes, author, fill);
          },
      .on_drill = std::bind_front(mark_drill_as_fired, job.staging_folder),
      .witness = witness_for(job.tracing)};
}

JobServices make_services(std::span<const detail::JobType> jobs, const std::string& encoded) {
  const JobDescription job = decode_job(encoded);
  const auto type = std::ranges::find(jobs, job.name, job_name);
  if (type == jobs.end()) throw FatalError("a worker process has no job named " + job.name);
  return make_services(*type, job);
}

}  // namespace understudy::engine
