#include "runs/registry/named_inputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/files/paths.hpp"
#include "base/random_number.hpp"
#include "formats/bytes/part_files.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/inputs/input_hasher.hpp"
#include "runs/inputs/input_objects.hpp"
#include "runs/registry/run_lookup.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNameBytes = 200;

class NotReady : public InputError {
 public:
  using InputError::InputError;
};

bool is_missing(const std::string& path) {
  if (is_url(path)) return list_input(path).parts.empty();
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found;
}

// Credentials may allow a run to write its output, but not to read it.
std::string stamp_of_objects(const std::string& url) try {
  return stamp_files({url});
} catch (const InputError&) {
  return "";
}

// Release 1.0 kept no digest. A new owner, permission or hard link leaves its file the same input.
bool is_as_published(const RunEntry& run, const std::string& output) {
  const std::string& then = run.stamps.at(output);
  const std::string now = stamps_at(run.outputs.at(output));
  if (now == then) return true;
  const auto digest = run.output_digests.find(output);
  if (digest == run.output_digests.end() || digest->second.empty()) {
    return without_changes_of_status(now) == without_changes_of_status(then);
  }
  return digest_at(run.outputs.at(output)) == digest->second;
}

std::string output_of(const RunEntry& run, const std::string& output, const std::string& given) {
  const auto file = run.outputs.find(output);
  if (file == run.outputs.end()) {
    throw InputError(fmt::format("{} has no file: run {} was started without {}", given, run.id,
                                 output.empty() ? "-o FILE" : "--output " + output + "=FILE"));
  }
  const std::string& path = file->second;
  const bool missing = is_missing(path);
  if (!missing && is_as_published(run, output)) return path;
  const std::string text = fmt::format("{} stands for {}, which {} since run {}; {} it again",
                                       given, path, missing ? "has been removed" : "has changed",
                                       run.id, run.command.empty() ? "import" : "make");
  if (missing) throw NotReady(text);
  throw InputError(text);
}

// A run that was skipped, or has not ended yet, leaves the last success as the name's result.
void require_no_later_failure(const RunEntry& success, const std::string& path,
                              const std::string& given) {
  if (list_runs(1, success.name).at(0).id == success.id) return;
  constexpr std::int64_t kMaxRunsExamined = 1000;
  for (const RunEntry& run : list_runs(kMaxRunsExamined, success.name)) {
    if (run.id == success.id) return;
    if (run.state() == "skipped" || run.state() == "running") continue;
    throw NotReady(
        fmt::format("{} is out of date: run {}, the newest of that name, did not succeed ({}). Run "
                    "it again, or pass the output of the older run {} by its path: {}",
                    given, run.id, run.state(), success.id, path));
  }
}

std::string look_up(const std::string& given, const std::string& own_name) {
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
    std::string path = output_of(*success, given.substr(std::min(colon + 1, given.size())), given);
    // A run that updates its own name's output must be able to try again.
    if (name != own_name) require_no_later_failure(*success, path, given);
    return path;
  }
  throw NotReady(
      fmt::format("{} stands for nothing yet: no run named '{}' has succeeded", given, name));
}

std::string place_to_import(const std::string& path) {
  if (is_url(path)) {
    if (is_missing(path)) refuse_missing_object(path);
    return path;
  }
  if (::access(path.c_str(), R_OK) != 0)
    throw InputError("cannot read " + path + ": " + last_error());
  if (!fs::is_regular_file(path) && !fs::is_directory(path)) {
    throw InputError(path + " is neither a file nor a folder");
  }
  // A final symbolic link is not resolved, since companion files are found beside that name.
  const fs::path place = fs::absolute(path);
  return canonical(place.parent_path()) / place.filename();
}

}  // namespace

void check_name(const std::string& name) {
  const auto is_unfit = [](unsigned char letter) {
    return letter < ' ' || letter == 0x7f || letter == ':' || letter == '/';
  };
  if (name.empty() || name.size() > kMostNameBytes || std::ranges::any_of(name, is_unfit) ||
      name.starts_with('-') || name.starts_with('@')) {
    throw InputError(fmt::format(
        "--name needs 1 to {} bytes without ':', '/' or control characters, and must not start "
        "with '-' or '@'",
        kMostNameBytes));
  }
}

std::string stamps_at(const std::string& path) {
  if (is_url(path)) return stamp_of_objects(path);
  std::string stamps;
  for (const std::string& file : files_at(path)) stamps += fresh_stamp_of(file) + "\n";
  return stamps;
}

std::string digest_at(const std::string& path) {
  const InputFiles files{path};
  return hash_files(files, is_url(path) ? stamp_of_objects(path) : stamp_files(files),
                    hashing_threads());
}

std::string resolve_input(const std::string& given, const std::string& own_name) {
  return given.starts_with('@') ? look_up(given, own_name) : given;
}

void resolve_inputs(std::map<std::string, std::string>& inputs, bool skip_if_missing,
                    const std::string& own_name) {
  for (auto& [name, path] : inputs) {
    try {
      path = resolve_input(path, own_name);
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
  const std::string place = place_to_import(path);
  const double now = seconds_since_1970();
  RunEntry entry{.id = id_of(RunId(random_number())),
                 .name = name,
                 .job = "import",
                 .outputs = {{"", place}},
                 .stamps = {{"", stamps_at(path)}},
                 .output_digests = {{"", digest_at(path)}},
                 .launches = {{.state = name_of(RunStatus::kSucceeded),
                               .host = host_name(),
                               .started = now,
                               .ended = now}}};
  real_file_system().make_folder(state_folder());
  Registry().save(entry);
  return entry;
}

}  // namespace understudy::engine
