#include "runs/directory/clean.hpp"

#include <algorithm>

#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/output/result_target.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

void forget_run_dir(const RunEntry& run) {
  try {
    if (!run.id.empty()) Registry().forget_run_dir(run.id, run.run_dir);
  } catch (const DatabaseError&) {
    return;  // An entry may name a directory that no longer holds its run.
  }
}

}  // namespace

std::uint64_t clean_run(const RunEntry& run) {
  std::uint64_t freed = 0;
  if (is_url(run.run_dir) || (!run.run_dir.empty() && fs::is_directory(run.run_dir))) {
    const auto lock = FolderLock::take(real_file_system(), run.run_dir);
    const std::uint64_t before = stored_bytes(lock->folder());
    remove_stored_run(*lock, run.id);
    for (const auto& [name, path] : run.outputs) remove_drafts(path, run.run_dir);
    freed = before - std::min(before, stored_bytes(lock->folder()));
  } else if (const std::string& host = run.launches.back().host;
             !run.run_dir.empty() && host != host_name()) {
    throw InputError("this host does not have " + run.run_dir + "; clean it on " + host);
  }
  forget_run_dir(run);
  return freed;
}

void forget_run(const RunEntry& run) {
  const bool is_id =
      !run.id.empty() && run.id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!is_id) return;
  Registry().forget(run.id);
  remove_all(record_folder(run.id));
}

std::vector<RunEntry> stray_runs(const std::vector<RunEntry>& runs) {
  std::vector<RunEntry> strays;
  for (const std::string& name : real_file_system().list(default_runs_folder())) {
    const fs::path folder = weakly_canonical(default_runs_folder() / name);
    const RunStore store{.folder = folder};
    const bool is_of_run = is_directory(store.manifests()) ||
                           is_directory(folder / kStagedInputsName) || newest_lease(folder);
    if (!is_of_run || std::ranges::count(runs, folder.native(), &RunEntry::run_dir) != 0) continue;
    strays.push_back({.run_dir = folder, .launches = {{.state = "interrupted"}}});
  }
  return strays;
}

}  // namespace understudy::engine
