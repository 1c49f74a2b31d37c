#include "runs/directory/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>

#include "base/files/paths.hpp"
#include "runs/cluster/lease.hpp"
#include "runs/directory/state_folder.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "understudy.lock";
constexpr int kMaxTries = 1000;

// A POSIX record lock is the one kind that a child does not share between fork and exec. It belongs
// to the whole process, though, so runs in one process are kept apart by this list.
struct HeldFolders {
  std::mutex mutex;
  std::set<fs::path> folders;
};

HeldFolders& held() {
  static HeldFolders folders;
  return folders;
}

// A holder unlinks the file before unlocking it, so a lock on an unlinked file is worthless.
bool still_named(const Descriptor& file, const fs::path& path) {
  refresh_status(path);
  struct stat opened {};
  struct stat named {};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

// Returns nothing if a run that was ending removed the folder in between.
Descriptor open_lock_file(FileSystem& files, const fs::path& folder, bool last_try) {
  try {
    files.make_folder(folder);
    Descriptor file(
        ::open((folder / kLockName).c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!file) throw_errno();
    return file;
  } catch (const std::system_error& error) {
    // EEXIST: it was there for mkdir, and gone when its kind was looked up.
    const bool raced = error.code().value() == ENOENT || error.code().value() == EEXIST;
    if (!raced || last_try) throw;
    return {};
  }
}

// weakly_canonical first looks for what exists and then resolves it, so it fails if a run that is
// ending removes the folder in between.
fs::path resolve(const fs::path& folder) {
  for (int tries = 1; tries < kMaxTries; ++tries) {
    std::error_code error;
    fs::path resolved = fs::weakly_canonical(fs::absolute(folder), error);
    if (!error) return resolved;
    if (error != std::errc::no_such_file_or_directory) break;
  }
  return fs::weakly_canonical(fs::absolute(folder));
}

// A holder that this process cannot see has no positive pid.
std::string holder_of(const struct flock& lock) {
  return lock.l_pid > 0 ? fmt::format("the run in process {}", lock.l_pid)
                        : "a run on another host or in another container";
}

InputError unusable(const fs::path& folder, const std::system_error& error) {
  return InputError{fmt::format("cannot keep the run's files in {}: {}; name another --run-dir",
                                folder.native(), error.code().message())};
}

bool is_default(const fs::path& folder) {
  try {
    std::error_code missing;
    return equivalent(folder.parent_path(), default_runs_folder(), missing);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

FolderLock::FolderLock(FileSystem& files, const fs::path& folder)
    : files_(files), folder_(resolve(folder)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
}

std::optional<std::string> FolderLock::acquire() {
  const std::lock_guard guard(held().mutex);
  if (held().folders.contains(folder_)) return "another run in this process";
  for (int tries = 1; tries <= kMaxTries; ++tries) {
    Descriptor file = open_lock_file(files_, folder_, tries == kMaxTries);
    if (!file) continue;
    struct flock whole {
      .l_type = F_WRLCK, .l_whence = SEEK_SET
    };
    if (TEMP_FAILURE_RETRY(::fcntl(file.get(), F_SETLK, &whole)) != 0) {
      if (errno != EACCES && errno != EAGAIN) throw_errno();
      if (TEMP_FAILURE_RETRY(::fcntl(file.get(), F_GETLK, &whole)) != 0) throw_errno();
      if (whole.l_type == F_UNLCK) continue;
      if (!Lease::break_if_lapsed(folder_)) return holder_of(whole);
      ::unlink((folder_ / kLockName).c_str());
    } else if (still_named(file, folder_ / kLockName)) {
      if (Lease::is_renewed_elsewhere(folder_)) return "a run on another host";
      Lease::clear(folder_);
      held().folders.insert(folder_);
      file_ = std::move(file);
      return std::nullopt;
    }
  }
  throw_errno("", EAGAIN);
}

std::unique_ptr<FolderLock> FolderLock::take(FileSystem& files, const fs::path& folder) {
  try {
    std::unique_ptr<FolderLock> lock(new FolderLock(files, folder));
    for (fs::path missing = lock->folder_; !fs::exists(missing); missing = missing.parent_path()) {
      lock->made_.push_back(missing);
    }
    if (is_default(lock->folder_)) lock->made_ = {lock->folder_};
    if (const auto holder = lock->acquire()) {
      lock->made_.clear();
      throw InputError(fmt::format("{} is in use by {}; wait for it, or name another --run-dir",
                                   folder.native(), *holder));
    }
    return lock;
  } catch (const std::system_error& error) {
    throw unusable(folder, error);
  }
}

std::unique_ptr<FolderLock> FolderLock::try_to_take(FileSystem& files, const fs::path& folder) {
  std::unique_ptr<FolderLock> lock(new FolderLock(files, folder));
  if (lock->acquire()) return nullptr;
  lock->made_ = {lock->folder_};
  return lock;
}

std::unique_ptr<FolderLock> FolderLock::take_slot(
    FileSystem& files, const fs::path& parent, const std::string& key,
    const std::function<bool(const fs::path&)>& is_vacant) {
  const auto try_slot = [&](const std::string& name) -> std::unique_ptr<FolderLock> {
    const auto vacant = [&] { return !is_vacant || is_vacant(parent / name); };
    // A run may have ended there between the first look and the lock.
    std::unique_ptr<FolderLock> lock = vacant() ? try_to_take(files, parent / name) : nullptr;
    return lock && vacant() ? std::move(lock) : nullptr;
  };
  try {
    for (const std::string& name : files.list(parent)) {
      if (!name.starts_with(key)) continue;
      if (auto lock = try_slot(name)) return lock;
    }
    for (int slot = 1;; ++slot) {
      if (auto lock = try_slot(fmt::format("{}-{}", key, slot))) return lock;
    }
  } catch (const std::system_error& error) {
    throw unusable(parent, error);
  }
}

FolderLock::~FolderLock() {
  const std::lock_guard guard(held().mutex);
  if (file_) {
    if (still_named(file_, folder_ / kLockName)) ::unlink((folder_ / kLockName).c_str());
    file_ = {};
    held().folders.erase(folder_);
  }
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace understudy::engine
