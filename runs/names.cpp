#include "runs/names.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "formats/part_files.hpp"
#include "messages/random_number.hpp"
#include "runs/paths.hpp"
#include "runs/state_folder.hpp"
#include "runs/stored_run.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNameBytes = 200;

class NotReady : public InputError {
 public:
  using InputError::InputError;
};

bool is_missing(const std::string& path) {
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found;
}

// A new owner, permission or hard link leaves a file the same input.
std::string without_changes_of_status(std::string stamps) {
  for (std::size_t at = 0; (at = stamps.find(", changed ", at)) != std::string::npos;) {
    stamps.erase(at, stamps.find('\n', at) - at);
  }
  return stamps;
}

std::string output_of(const RunEntry& run, const std::string& output, const std::string& given) {
  const auto file = run.outputs.find(output);
  if (file == run.outputs.end()) {
    throw InputError(fmt::format("{} stands for no file: run {} was given no {}", given, run.id,
                                 output.empty() ? "-o FILE" : "--output " + output + "=FILE"));
  }
  const std::string& path = file->second;
  const std::string then = without_changes_of_status(run.stamps.at(output));
  const bool missing = is_missing(path);
  if (!missing && without_changes_of_status(stamps_at(path)) == then) return path;
  const std::string text = fmt::format("{} stands for {}, which {} since run {}; {} it again",
                                       given, path, missing ? "has been removed" : "has changed",
                                       run.id, run.command.empty() ? "import" : "make");
  if (missing) throw NotReady(text);
  throw InputError(text);
}

std::string look_up(const std::string& given) {
  const std::size_t colon = std::min(given.find(':'), given.size());
  const std::string name = given.substr(1, colon - 1);
  std::vector<RunEntry> runs;
  try {
    Registry registry;
    if (!name.empty()) runs = registry.latest_success(name);
    if (!name.empty() && runs.empty()) runs = registry.named(name, 1);
  } catch (const DatabaseError& error) {
    if (is_missing(given)) throw InputError("cannot look up " + given + ": " + error.what());
  }
  if (runs.empty() && !is_missing(given)) return given;
  const auto success = std::ranges::find(runs, "succeeded", &RunEntry::state);
  if (success != runs.end()) {
    return output_of(*success, given.substr(std::min(colon + 1, given.size())), given);
  }
  throw NotReady(
      fmt::format("{} stands for nothing yet: no run named '{}' has succeeded", given, name));
}

}  // namespace

void check_name(const std::string& name) {
  const auto is_unfit = [](unsigned char letter) {
    return letter < ' ' || letter == 0x7f || letter == ':' || letter == '/';
  };
  if (name.empty() || name.size() > kMostNameBytes || std::ranges::any_of(name, is_unfit) ||
      name.starts_with('-') || name.starts_with('@')) {
    throw InputError(fmt::format(
        "--name needs 1 to {} bytes with no ':', '/' or control character, and no '-' or '@' first",
        kMostNameBytes));
  }
}

std::string stamps_at(const std::string& path) {
  std::string stamps;
  for (const std::string& file : files_at(path)) stamps += fresh_stamp_of(file) + "\n";
  return stamps;
}

std::string resolve_input(const std::string& given) {
  return given.starts_with('@') ? look_up(given) : given;
}

void resolve_inputs(std::map<std::string, std::string>& inputs, bool skip_if_missing) {
  for (auto& [name, path] : inputs) {
    try {
      path = resolve_input(path);
    } catch (const NotReady& error) {
      if (skip_if_missing) throw Skipped(error.what());
      throw;
    }
    if (skip_if_missing && path != "-" && is_missing(path)) throw Skipped(path + " does not exist");
  }
}

bool names_a_result(const std::string& given) try {
  if (!given.starts_with('@')) return false;
  const auto runs = Registry().latest_success(given.substr(1, given.find(':') - 1));
  return !runs.empty() && runs[0].job != "import";
} catch (const DatabaseError&) {
  return false;  // `resolve_input` reports it.
}

RunEntry import_file(const std::string& path, const std::string& name) {
  check_name(name);
  if (::access(path.c_str(), R_OK) != 0)
    throw InputError("cannot read " + path + ": " + last_error());
  if (!fs::is_regular_file(path) && !fs::is_directory(path)) {
    throw InputError(path + " is neither a file nor a folder");
  }
  const double now = seconds_since_1970();
  // A last link is kept, since files that are read along with this one stand beside that name.
  const fs::path place = fs::absolute(path);
  RunEntry entry{.id = id_of(RunId(random_number())),
                 .name = name,
                 .job = "import",
                 .outputs = {{"", canonical(place.parent_path()) / place.filename()}},
                 .stamps = {{"", stamps_at(path)}},
                 .launches = {{.state = name_of(RunStatus::kSucceeded),
                               .host = host_name(),
                               .started = now,
                               .ended = now}}};
  real_file_system().make_folder(state_folder());
  Registry().save(entry);
  return entry;
}

}  // namespace understudy::engine
