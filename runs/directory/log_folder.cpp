#include "runs/directory/log_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "persistence/stored_name.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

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
  best_effort([&] {
    for (const StoredName& name : list_stored(real_file_system(), path())) {
      best_effort([&] { copy_file(path() / name.text(), store.logs() / name.text()); });
    }
  });
}

void LogFolder::empty() const {
  discard_stored(real_file_system(), path(),
                 [](const StoredName& name) { return name.holds_log(); });
}

}  // namespace understudy::engine
