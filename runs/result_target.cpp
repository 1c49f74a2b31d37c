#include "runs/result_target.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <climits>
#include <system_error>

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr int kPatienceMilliseconds = 50;  // Between looks at whether the run was stopped.

[[noreturn]] void fail(int error = errno) {
  throw std::system_error(error, std::generic_category());
}

struct StreamEnded : std::exception {
  explicit StreamEnded(Publication how) : publication(how) {}
  Publication publication;
};

/// A new file with the owner and permissions of `model`, or else those of any new file. It is
/// removed at the end unless it has been renamed.
class TemporaryFile {
 public:
  TemporaryFile(fs::path path, const fs::path& model) : path_(std::move(path)) {
    struct stat old {};
    const bool replaces = ::stat(model.c_str(), &old) == 0;
    file_ = adopt(
        ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666));
    if (!file_) fail();
    if (!replaces) return;
    const int descriptor = fileno(file_.get());
    // Only root can give a file away, and some file systems have no permissions.
    const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                            ::fchown(descriptor, ::geteuid(), old.st_gid) == 0;
    ::fchmod(descriptor, (old.st_mode & (same_group ? 0777U : 0707U)) | S_IRUSR | S_IWUSR);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }

 private:
  fs::path path_;
  OpenFile file_;
};

OpenFile open_stream(const fs::path& path) {
  return adopt(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

// Standard output cannot be made non-blocking, since other processes share it. But a pipe that
// `poll` calls ready takes PIPE_BUF bytes at once.
void write_stream(int descriptor, std::string_view bytes,
                  const std::function<bool()>& stop_requested) {
  const bool is_pipe = ::fcntl(descriptor, F_GETPIPE_SZ) >= 0;
  while (!bytes.empty()) {
    pollfd wanted{.fd = descriptor, .events = POLLOUT};
    if (::poll(&wanted, 1, kPatienceMilliseconds) <= 0) {
      if (stop_requested()) throw StreamEnded(Publication::kStopped);
      continue;
    }
    const std::string_view piece = is_pipe ? bytes.substr(0, PIPE_BUF) : bytes;
    const ssize_t written = ::write(descriptor, piece.data(), piece.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EPIPE) {
      throw StreamEnded(Publication::kReaderLeft);
    } else if (errno != EINTR && errno != EAGAIN) {
      fail();
    }
  }
}

}  // namespace

ResultTarget::ResultTarget(const fs::path& output, const JobDescription& job)
    : name_(output.empty() || output == "-" ? "standard output" : output.native()) {
  for (const auto& [input, stamp] : job.stamps) {
    if (same_regular_file(output, input)) {
      throw InputError(fmt::format("the result cannot go to {}: the job reads that file", name_));
    }
  }
  try {
    destination_ = follow(output);
    check_writable();
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write {}: {}", name_, error.code().message()));
  }
}

ResultTarget::~ResultTarget() {
  if (awaits_opening_) open_stream(path());
}

void ResultTarget::check_writable() {
  if (destination_.descriptor) {
    is_stream_ = true;
    const int flags = ::fcntl(*destination_.descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail(EBADF);
    return;
  }
  const fs::file_status status = fs::status(path());
  if (is_directory(status) || !path().has_filename()) fail(EISDIR);
  if (is_socket(status)) fail(ENXIO);
  if (exists(status) && ::access(path().c_str(), W_OK) != 0) fail();
  is_stream_ = exists(status) && !is_regular_file(status);
  awaits_opening_ = is_fifo(status);
  if (is_stream_) return;
  const TemporaryFile trial(temporary_for(std::to_string(::gettid())), {});
}

fs::path ResultTarget::temporary_for(const fs::path& run_folder) const {
  const std::string owner = run_folder.native() + '\0' + path().native();
  return path().parent_path() /
         fmt::format(".understudy-{:016x}", XXH3_64bits(owner.data(), owner.size()));
}

void ResultTarget::remove_leftover(const fs::path& run_folder) const {
  if (!is_stream_) ::unlink(temporary_for(run_folder).c_str());
}

Publication ResultTarget::publish(FileSystem& files, const fs::path& run_folder,
                                  const Source& source,
                                  const std::function<bool()>& stop_requested) {
  try {
    return is_stream_ ? stream(source, stop_requested)
                      : replace(files, temporary_for(run_folder), source);
  } catch (const StreamEnded& ended) {
    return ended.publication;
  } catch (const std::system_error& error) {
    throw FatalError(fmt::format("cannot write {}: {}", name_, error.what()));
  }
}

Publication ResultTarget::replace(FileSystem& files, const fs::path& temporary,
                                  const Source& source) const {
  const TemporaryFile made(temporary, path());
  const std::unique_ptr<File> file = files.open(temporary, FileSystem::Mode::kOverwrite);
  std::uint64_t offset = 0;
  source([&](std::string_view text) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    if (!bytes.empty()) file->write(offset, {&bytes, 1});
    offset += bytes.size();
  });
  file->sync();
  files.rename(temporary, path());
  try {
    files.sync_folder(path().parent_path());
  } catch (const std::system_error&) {
    return Publication::kNotDurable;
  }
  return Publication::kWhole;
}

Publication ResultTarget::stream(const Source& source,
                                 const std::function<bool()>& stop_requested) {
  source([](std::string_view /*bytes*/) {});
  OpenFile opened;
  while (!destination_.descriptor && !(opened = open_stream(path()))) {
    if (errno != ENXIO || !awaits_opening_) fail();
    if (stop_requested()) return Publication::kStopped;
    ::poll(nullptr, 0, kPatienceMilliseconds);  // The pipe has no reader yet.
  }
  awaits_opening_ = false;
  const int descriptor = opened ? fileno(opened.get()) : *destination_.descriptor;
  source([&](std::string_view bytes) { write_stream(descriptor, bytes, stop_requested); });
  return Publication::kWhole;
}

}  // namespace understudy::engine
