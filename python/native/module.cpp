// `understudy._native`: the commands of a program whose one job is written in Python.
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/process/own_program.hpp"
#include "cli/commands/check_command.hpp"
#include "cli/commands/join_command.hpp"
#include "cli/commands/run_command.hpp"
#include "cli/program.hpp"
#include "formats/graphs/column_edges.hpp"
#include "python/native/python_job.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/registry/run_lookup.hpp"
#include "supervision/process/worker_process.hpp"

namespace understudy::python {
namespace {

using Words = std::vector<std::string>;

// Paths need not be UTF-8.
Words words_of(const std::vector<nb::bytes>& encoded) {
  Words words;
  words.reserve(encoded.size());
  for (const nb::bytes& word : encoded) words.emplace_back(word.c_str(), word.size());
  return words;
}

detail::JobType job_named(const std::string& name) {
  detail::JobType type = detail::describe<PythonJob>();
  type.name = name.c_str();
  return type;
}

// `command` starts this program. In a worker process, the call never returns.
void start(const std::vector<nb::bytes>& command) {
  engine::interpreter_command() = words_of(command);
  const nb::gil_scoped_release released;
  engine::serve_as_worker_process([](const std::string& description) {
    return engine::make_services(detail::describe<PythonJob>(), engine::decode_job(description));
  });
}

void resume_from(const std::string& given, engine::RunRequest& request) {
  const engine::RunEntry run = engine::find_run(given, engine::has_begun);
  const std::optional<engine::Manifest> manifest = engine::manifest_of(run);
  if (!manifest || manifest->checkpoints.empty())
    throw InputError("run " + run.id + " has no checkpoint to resume from");
  request.run_folder = run.run_dir;
  request.resumes_checkpoint = true;
}

// The words are the job's name, its two digests, the run to resume or "", and then the options.
int run(const std::vector<nb::bytes>& encoded) {
  const Words words = words_of(encoded);
  const std::string& resumed = words.at(3);
  const auto edit = [&](engine::RunRequest& request) {
    request.interpreted = {words[1], words[2]};
    request.spell_command = [](const Words& resume) {
      return "repeat the call with resume=\"" + resume.at(1) + "\"";
    };
    if (!resumed.empty()) resume_from(resumed, request);
  };
  const nb::gil_scoped_release released;
  return engine::as_program([&] {
    return engine::run_command("understudy.run", job_named(words[0]), std::span(words).subspan(4),
                               {.edit = edit, .by_resume = !resumed.empty()});
  });
}

// The words are the job's name, and then the options.
int check(const std::vector<nb::bytes>& encoded) {
  const Words words = words_of(encoded);
  const nb::gil_scoped_release released;
  return engine::as_program([&] {
    return engine::check_command("understudy.check", job_named(words.at(0)),
                                 std::span(words).subspan(1));
  });
}

int join(const std::vector<nb::bytes>& encoded) {
  const Words words = words_of(encoded);
  const nb::gil_scoped_release released;
  return engine::as_program(
      [&] { return engine::join_command("python -m understudy join", job_named, words); });
}

// The source, target and weight that the engine would choose among the fields of a schema.
std::array<std::size_t, 3> edge_columns(const nb::bytes& schema, const std::string& name,
                                        const std::map<std::string, std::string>& options,
                                        bool weighted) try {
  const engine::Content content({.options = engine::parse_read_options(options), .name = name},
                                std::string_view(schema.c_str(), schema.size()));
  const engine::EdgeColumns columns = engine::choose_typed_columns(content, weighted);
  return {columns.ends[0], columns.ends[1], columns.weight};
} catch (const InputError& error) {
  throw nb::value_error(error.what());
}

// Arrow's name for the type of a column of a Parquet input, or "" if there is no such column.
std::string column_type(const nb::bytes& path, const std::string& column) {
  const engine::Content content({.path = {path.c_str(), path.size()}, .head_bytes = 1});
  if (content.columns() == nullptr) return "";
  const std::vector<engine::ColumnField>& fields = content.columns()->schema().fields;
  const auto field = std::ranges::find(fields, column, &engine::ColumnField::name);
  return field != fields.end() ? field->type_name : "";
}

// The caller keeps the memory alive.
nb::object memory_at(std::uintptr_t address, Py_ssize_t size) {
  static char nothing = 0;
  char* memory = size == 0 ? &nothing : reinterpret_cast<char*>(address);
  return nb::steal(PyMemoryView_FromMemory(memory, size, PyBUF_WRITE));
}

std::uintptr_t address_of(nb::handle memory) {
  return reinterpret_cast<std::uintptr_t>(Buffer(memory).bytes().data());
}

}  // namespace
}  // namespace understudy::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own.
  namespace python = understudy::python;
  module.def("start", python::start);
  module.def("run", python::run);
  module.def("check", python::check);
  module.def("join", python::join);
  module.def("edge_columns", python::edge_columns);
  module.def("column_type", python::column_type);
  module.def("memory_at", python::memory_at);
  module.def("address_of", python::address_of);
  python::bind_worker(module);
}
