#include "base/files/paths.hpp"
#include "base/words.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;  // As in the kernel.

std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code no_proc;
  if (path.parent_path() != fs::canonical("/proc/self/fd", no_proc)) return std::nullopt;
  return number_in<int>(path.filename().native());
}

}  // namespace

Destination follow(const fs::path& path) {
  if (path.empty() || path == "-") return {"/dev/stdout", STDOUT_FILENO};
  if (is_url(path)) return {path, std::nullopt};
  fs::path place = fs::absolute(path);
  for (int links = 0; links < kMaxLinks; ++links) {
    place = fs::weakly_canonical(place.parent_path()) / place.filename();
    if (const auto descriptor = descriptor_named(place)) {
      return {fs::path("/dev/fd") / place.filename(), descriptor};
    }
    if (!fs::is_symlink(place)) return {place, std::nullopt};
    place = place.parent_path() / fs::read_symlink(place);
  }
  throw_errno("", ELOOP);
}

bool same_regular_file(const fs::path& a, const fs::path& b) {
  try {
    const fs::path first = follow(a).path;
    const fs::path second = follow(b).path;
    if (is_url(second) || !fs::exists(second)) return first == second;
    return fs::is_regular_file(second) && fs::exists(first) && fs::equivalent(first, second);
  } catch (const std::system_error&) {
    return false;  // Whoever opens such a path reports what is wrong with it.
  }
}

void refresh_status(const fs::path& path) {
  for (const fs::path& place : {path.parent_path(), path}) {
    struct statx unused {};
    ::statx(AT_FDCWD, place.c_str(), AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS,
            &unused);
  }
}

std::string stamp_of(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stamp_of(status) : "absent";
}

std::string stamp_of(const struct stat& status) {
  return fmt::format("{} bytes, modified {}.{:09}, changed {}.{:09}", status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::string fresh_stamp_of(const std::string& path) {
  refresh_status(path);
  return stamp_of(path);
}

std::string working_folder_id() {
  constexpr unsigned kWanted = STATX_INO | STATX_BTIME;
  struct statx status {};
  if (::statx(AT_FDCWD, ".", 0, kWanted, &status) != 0 || (status.stx_mask & kWanted) != kWanted) {
    return "";
  }
  return fmt::format("inode {}, made {}.{:09}", status.stx_ino, status.stx_btime.tv_sec,
                     status.stx_btime.tv_nsec);
}

bool is_working_folder(const std::string& id) { return !id.empty() && id == working_folder_id(); }

}  // namespace understudy::engine
