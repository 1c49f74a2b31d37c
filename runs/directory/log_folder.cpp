#include "runs/directory/log_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "persistence/stored_name.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "storage/copy.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

std::unique_ptr<LogFolder> LogFolder::for_run(const std::filesystem::path& run_folder,
                                              const std::filesystem::path& scratch_folder) {
  if (is_url(scratch_folder)) throw InputError("--scratch-dir must be on each host's own disk");
  if (scratch_folder.empty() && !is_url(run_folder)) return nullptr;
  return std::make_unique<LogFolder>(scratch_folder.empty() ? state_folder() / "scratch"
                                                            : scratch_folder);
}

LogFolder::LogFolder(const std::filesystem::path& parent) {
  std::error_code error;
  std::filesystem::create_directories(parent, error);
  if (!error && ::access(parent.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) {
    throw InputError(fmt::format("cannot keep logs in {}: {}; name another --scratch-dir",
                                 parent.native(), error.message()));
  }
  lock_ = FolderLock::take_slot(real_file_system(), parent,
                                fmt::format("understudy-logs-of-{}-slot", ::geteuid()));
  empty();
}

LogFolder::~LogFolder() { empty(); }

void LogFolder::save_to(const std::filesystem::path& run_folder) const {
  const RunStore store{.folder = run_folder};
  Storage files(kBriefRetries);
  best_effort([&] {
    for (const StoredName& name : list_stored(files, path())) {
      const bool saved = best_effort(
          [&] { copy_blocks(files, path() / name.text(), store.logs() / name.text()); });
      if (!saved && is_url(run_folder)) return;  // Each further log would wait for the store too.
    }
  });
}

void LogFolder::empty() const {
  discard_stored(real_file_system(), path(),
                 [](const StoredName& name) { return name.holds_log(); });
  std::error_code ignored;
  for (const char* name : {kStagedInputsName, kJobFoldersName}) remove_all(path() / name, ignored);
}

}  // namespace understudy::engine
