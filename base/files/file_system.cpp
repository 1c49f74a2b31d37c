#include "base/files/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <optional>
#include <utility>

namespace understudy::engine {
namespace {

using Path = FileSystem::Path;

enum class Syncs : bool { kNo, kYes };

[[noreturn]] void fail(const char* action, const Path& path, int error = errno) {
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + action + " " + path.string());
}

/// What is left of `vectors` once `count` bytes are written.
std::span<iovec> after(std::span<iovec> vectors, std::size_t count) {
  while (!vectors.empty() && count >= vectors.front().iov_len) {
    count -= vectors.front().iov_len;
    vectors = vectors.subspan(1);
  }
  if (!vectors.empty()) {
    vectors.front().iov_base = static_cast<std::byte*>(vectors.front().iov_base) + count;
    vectors.front().iov_len -= count;
  }
  return vectors;
}

/// O_NONBLOCK avoids hanging if the path is a FIFO. But it also fails on a regular file under a
/// lease, such as an NFS server grants to its clients, so that case is retried with blocking.
int open_file(const Path& path, int flags) {
  const auto open_with = [&](int more) {
    return static_cast<int>(
        TEMP_FAILURE_RETRY(::open(path.c_str(), flags | more | O_CLOEXEC, 0600)));
  };
  int descriptor = open_with(O_NONBLOCK);
  if (descriptor < 0 && errno == EWOULDBLOCK) descriptor = open_with(0);
  if (descriptor < 0) fail((flags & O_CREAT) != 0 ? "create" : "open", path);
  return descriptor;
}

std::optional<std::pair<dev_t, ino_t>> inode_of(const Path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

class RealFile final : public File {
 public:
  RealFile(Path path, int flags, Syncs syncs)
      : path_(std::move(path)), syncs_(syncs), descriptor_(open_file(path_, flags)) {}
  RealFile(const RealFile&) = delete;
  RealFile& operator=(const RealFile&) = delete;
  ~RealFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  std::uint64_t size() override {
    struct stat status {};
    if (::fstat(descriptor_, &status) < 0) fail("find the size of", path_);
    return status.st_size;
  }

  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size()) {
      const ssize_t count = TEMP_FAILURE_RETRY(::pread(
          descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done)));
      if (count < 0) fail("read", path_);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) override {
    std::vector<iovec> vectors;
    vectors.reserve(pieces.size());
    for (const auto piece : pieces) {
      if (!piece.empty()) vectors.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
    }
    for (std::span<iovec> rest = vectors; !rest.empty();) {
      const int length = static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX));
      const ssize_t count = TEMP_FAILURE_RETRY(
          ::pwritev(descriptor_, rest.data(), length, static_cast<off_t>(offset)));
      if (count <= 0) fail("write", path_, count < 0 ? errno : ENOSPC);
      offset += count;
      rest = after(rest, count);
    }
  }

  void sync() override {
    if (syncs_ == Syncs::kNo) return;
    if (TEMP_FAILURE_RETRY(::fsync(descriptor_)) < 0) fail("sync", path_);
  }

  // Linux frees the descriptor whatever the result, so the call is never repeated.
  void close() override {
    if (::close(std::exchange(descriptor_, -1)) < 0 && errno != EINTR) fail("write", path_);
  }

 private:
  Path path_;
  Syncs syncs_;
  int descriptor_;
};

class RealFileSystem final : public FileSystem {
 public:
  explicit RealFileSystem(Syncs syncs) : syncs_(syncs) {}

  std::unique_ptr<File> open(const Path& file, Mode mode) override {
    const int writing = mode == Mode::kCreate ? O_RDWR | O_CREAT | O_EXCL : O_RDWR;
    return std::make_unique<RealFile>(file, mode == Mode::kRead ? O_RDONLY : writing, syncs_);
  }

  std::vector<std::string> list(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error && error.value() != ENOENT) fail("list", folder, error.value());
    std::ranges::sort(names);
    return names;
  }

  void make_folder(const Path& folder) override {
    Path above;
    for (const Path& name : folder) {
      above /= name;
      if (::mkdir(above.c_str(), S_IRWXU) == 0) {
        // No caller knows which of the folders on the way are new.
        if (above != folder) best_effort([&] { sync_folder(above / ".."); });
        continue;
      }
      const int error = errno;
      std::error_code unknown;
      if (!std::filesystem::is_directory(above, unknown)) fail("make the folder", above, error);
    }
  }

  void sync_folder(const Path& folder) override {
    if (syncs_ == Syncs::kNo) return;
    try {
      RealFile(folder, O_RDONLY | O_DIRECTORY, syncs_).sync();
    } catch (const std::system_error& error) {
      // Some network file systems have no such call: their names are durable at once.
      if (error.code() != std::errc::invalid_argument) throw;
    }
  }

  void link(const Path& from, const Path& to) override {
    if (TEMP_FAILURE_RETRY(::link(from.c_str(), to.c_str())) == 0) return;
    const int error = errno;
    if (error != EPERM && error != EOPNOTSUPP && error != ENOSYS) fail("link", to, error);
    // FAT and many SMB shares have no hard links. NFS has them, and lacks this call.
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
    fail("link", to, errno == EEXIST ? EEXIST : error);
  }

  void rename(const Path& from, const Path& to) override {
    const auto moved = inode_of(from);
    if (TEMP_FAILURE_RETRY(::rename(from.c_str(), to.c_str())) == 0) return;
    const int error = errno;
    // A retransmitted NFS request fails even though the first one succeeded.
    if (!moved || inode_of(to) != moved) fail("rename", from, error);
  }

  void remove(const Path& path) override {
    if (TEMP_FAILURE_RETRY(std::remove(path.c_str())) < 0 && errno != ENOENT) fail("remove", path);
  }

 private:
  Syncs syncs_;
};

}  // namespace

FileSystem& real_file_system() {
  static RealFileSystem files(Syncs::kYes);
  return files;
}

FileSystem& unsynced_file_system() {
  static RealFileSystem files(Syncs::kNo);
  return files;
}

}  // namespace understudy::engine
