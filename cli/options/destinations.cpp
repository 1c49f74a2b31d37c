#include "cli/options/destinations.hpp"

#include <fmt/core.h>

#include "base/files/paths.hpp"
#include "cli/options/run_options.hpp"
#include "cli/output/side_file.hpp"
#include "cli/output/whole_file.hpp"
#include "formats/bytes/compression.hpp"
#include "runs/cluster/shared_folders.hpp"
#include "runs/launch/resolve.hpp"
#include "storage/copy.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

struct WrittenFile {
  bool is_output() const { return option == "-o" || option == "--output"; }

  std::string label;  ///< Unique, and fit for a file name.
  std::string option;
  std::string name;  ///< Of a further output.
  fs::path path;
};

std::vector<WrittenFile> files_written_by(const Arguments& arguments) {
  std::vector<WrittenFile> files;
  for (const auto& [name, path] : read_outputs(arguments))
    files.push_back({"output-" + name, "--output", name, path});
  // As when a run publishes them, the main output comes after the others.
  files.push_back({"output", "-o", "", arguments.last("-o").value_or("-")});
  for (const std::string label : {"events", "trace", "report"}) {
    if (const auto path = arguments.last("--" + label))
      files.push_back({label, "--" + label, "", *path});
  }
  return files;
}

bool is_local_file(const fs::path& path) try {
  return !is_url(path) && !follow(path).descriptor && (!exists(path) || is_regular_file(path));
} catch (const std::system_error&) {
  return false;
}

// It must give the same format as the path that was asked for.
std::string extension_for(const WrittenFile& file, const Arguments& arguments) {
  if (!file.is_output()) return file.label == "events" ? ".jsonl" : ".json";
  if (file.path.has_extension()) {
    const fs::path plain = without_compression_suffix(file.path.native());
    return plain.extension().native() + file.path.native().substr(plain.native().size());
  }
  const std::string format = arguments.last("--output-format").value_or("tsv");
  return format == "columns" ? "" : "." + format;
}

}  // namespace

std::vector<fs::path> local_files_of(const Arguments& arguments) {
  std::vector<fs::path> paths;
  for (const WrittenFile& file : files_written_by(arguments)) {
    if (is_local_file(file.path)) paths.push_back(absolute(file.path));
  }
  return paths;
}

std::vector<std::string> divert_files(Arguments& arguments, const fs::path& run_folder,
                                      RunSummary& run) {
  std::vector<std::string> warnings;
  std::vector<std::string> outputs;
  const bool output_was_stream = follow(arguments.last("-o").value_or("-")).descriptor.has_value();
  run.diverted.clear();
  for (WrittenFile& file : files_written_by(arguments)) {
    if (!is_url(file.path) && file.path != "/dev/null" &&
        !(is_local_file(file.path) && is_marked(file.path, run.launch))) {
      const fs::path place = run_folder / fmt::format("understudy-{:08x}-{}{}", run.launch >> 32U,
                                                      file.label, extension_for(file, arguments));
      warnings.push_back(fmt::format("only the first root could write {}, so it goes to {}",
                                     file.path == "-" ? "its standard output" : file.path.native(),
                                     place.native()));
      run.diverted[file.label] = file.path = place;
    }
    if (file.option == "--output") {
      outputs.push_back(file.name + "=" + file.path.native());
    } else {
      arguments.set(file.option, {file.path});
    }
  }
  arguments.set("--output", outputs);
  // The list of bad records would move with the output, but the workers have written it already.
  if (output_was_stream && !is_url(run_folder) && !arguments.last("--bad-records"))
    arguments.set("--bad-records", {kDefaultBadRecords});
  return warnings;
}

void deliver_diverted_files(const Arguments& arguments, const LeaseRecord& last,
                            const std::map<std::string, Streamed>& streamed) {
  for (const WrittenFile& file : files_written_by(arguments)) {
    const auto diverted = last.run.diverted.find(file.label);
    const Streamed sent = file.is_output() && streamed.contains(file.name) ? streamed.at(file.name)
                                                                           : Streamed::kNothing;
    if (diverted == last.run.diverted.end() || sent == Streamed::kWhole) continue;
    if (sent == Streamed::kPart && last.state == LeaseState::kSucceeded) {
      throw FatalError(
          "this process was replaced while it wrote an output, so that is cut short. "
          "The whole output is in " +
          diverted->second);
    }
    const auto source = [&](const ByteSink& sink) {
      read_blocks(storage(), diverted->second, sink);
    };
    if (file.label == "events") {
      const auto events = SideFile::open(file.path, SideFile::Earlier::kKeep);
      best_effort([&] { source([&](std::string_view lines) { events->append(lines); }); });
      events->drain([] { return false; });
    } else if (!file.is_output() || last.state == LeaseState::kSucceeded) {
      ResultTarget target(file.path, {});
      write_whole(target, source, {});
    }
  }
}

}  // namespace understudy::engine
