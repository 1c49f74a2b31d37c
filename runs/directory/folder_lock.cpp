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
#include "base/random_number.hpp"
#include "messages/transport/sockets.hpp"
#include "runs/directory/state_folder.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "understudy.lock";
constexpr int kMaxTries = 1000;
constexpr const char* kOtherHost = "a run on another host";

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
  if (is_url(folder)) return folder.native().substr(0, folder.native().find_last_not_of('/') + 1);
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
                                folder.native(),
                                is_url(folder) ? error.what() : error.code().message())};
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

FolderInUse::FolderInUse(fs::path used, const std::string& holder)
    : InputError(fmt::format("{} is in use by {}; wait for it, or name another --run-dir",
                             used.native(), holder)),
      folder(std::move(used)) {}

FolderLock::FolderLock(FileSystem& files, const fs::path& folder)
    : files_(files), folder_(resolve(folder)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
}

bool FolderLock::is_leased(bool has_lock) {
  if (lease_) return false;
  LeaseFiles files(folder_, kBriefRetries);
  found_lease_ = files.look().record;
  if (!found_lease_ || found_lease_->released) return false;
  // Some shared file systems keep each host's locks to that host.
  if (has_lock && found_lease_->host == host_name()) return false;
  return !lapses(files, *found_lease_);
}

std::optional<std::string> FolderLock::acquire() {
  if (is_url(folder_)) return is_leased(false) ? std::optional("another run") : std::nullopt;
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
      if (is_leased(false)) return holder_of(whole);
      if (!lease_ && (!found_lease_ || found_lease_->released)) return holder_of(whole);
      ::unlink((folder_ / kLockName).c_str());
    } else if (still_named(file, folder_ / kLockName)) {
      if (is_leased(true)) return kOtherHost;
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
    for (fs::path missing = lock->folder_; !is_url(folder) && !fs::exists(missing);
         missing = missing.parent_path()) {
      lock->made_.push_back(missing);
    }
    if (is_default(lock->folder_)) lock->made_ = {lock->folder_};
    if (const auto holder = lock->acquire()) {
      lock->made_.clear();
      throw FolderInUse(folder, *holder);
    }
    return lock;
  } catch (const std::system_error& error) {
    throw unusable(folder, error);
  }
}

std::unique_ptr<FolderLock> FolderLock::take_over(FileSystem& files, std::shared_ptr<Lease> lease) {
  std::unique_ptr<FolderLock> lock(new FolderLock(files, lease->folder()));
  lock->lease_ = std::move(lease);
  try {
    if (const auto holder = lock->acquire()) throw FolderInUse(lock->folder_, *holder);
  } catch (const std::system_error& error) {
    throw unusable(lock->folder_, error);
  }
  return lock;
}

void FolderLock::take_lease(Seconds term, bool for_cluster) try {
  if (lease_ || !(for_cluster || found_lease_ || is_url(folder_))) return;
  Storage(kBriefRetries).require_conditional_writes(folder_);
  LeaseRecord own = next_lease(found_lease_, term);
  own.run.launch = random_number();
  LeaseFiles files(folder_, kBriefRetries);
  lease_ = Lease::try_to_take(files, std::move(own));
  if (!lease_) throw FolderInUse(folder_, kOtherHost);
} catch (const std::system_error& error) {
  throw unusable(folder_, error);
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
  lease_.reset();
  const std::lock_guard guard(held().mutex);
  if (file_) {
    if (still_named(file_, folder_ / kLockName)) ::unlink((folder_ / kLockName).c_str());
    file_ = {};
    held().folders.erase(folder_);
  }
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace understudy::engine
