#include "runs/output/result_target.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>

#include "base/files/descriptor.hpp"
#include "base/random_number.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/output/snapshot_names.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxWaitMilliseconds = 50;  // Between checks for a stop request.

struct StreamEnded : std::exception {
  explicit StreamEnded(Publication how) : publication(how) {}
  Publication publication;
};

bool holds(FileSystem& files, const fs::path& path, const ResultTarget::Source& source) {
  if (!fs::is_regular_file(path) || ::access(path.c_str(), R_OK) != 0) return false;
  const std::unique_ptr<File> file = files.open(path, FileSystem::Mode::kRead);
  std::uint64_t offset = 0;
  bool same = true;
  std::string found;
  source([&](std::string_view text) {
    found.resize(text.size());
    same = same && file->read(offset, std::as_writable_bytes(std::span(found))) == text.size() &&
           found == text;
    offset += text.size();
  });
  if (!same || offset != file->size()) return false;
  file->sync();  // Its writer may not have synced it.
  return true;
}

// Why no draft can be renamed over `path`, though it and its folder may be written; else null.
const char* obstacle_to_replacing(const fs::path& path) {
  struct statx file {};
  struct stat folder {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_UID, &file) != 0 ||
      ::stat(path.parent_path().c_str(), &folder) != 0) {
    return nullptr;
  }
  if ((file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    return "it is mounted on its own; mount its folder instead";
  }
  if ((file.stx_attributes & STATX_ATTR_APPEND) != 0) return "it is append-only; name another file";
  const uid_t user = ::geteuid();
  const bool privileged = user == 0 || user == file.stx_uid || user == folder.st_uid;
  if (privileged || (folder.st_mode & S_ISVTX) == 0) return nullptr;
  return "it belongs to another user, in a folder with the sticky bit; name another file";
}

fs::path draft_of(const fs::path& output, const fs::path& run_folder,
                  std::uint64_t generation = 0) {
  const std::string owner = run_folder.native() + '\0' + output.native();
  return output.parent_path() / fmt::format(".understudy-{:016x}{}",
                                            XXH3_64bits(owner.data(), owner.size()),
                                            generation == 0 ? "" : fmt::format("-{}", generation));
}

Descriptor open_stream(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

// Standard output cannot be made non-blocking, since other processes share it. But a pipe that
// `poll` calls ready takes PIPE_BUF bytes at once, and a socket can be told not to wait.
void write_stream(int descriptor, std::string_view bytes,
                  const std::function<bool()>& stop_requested) {
  const bool is_pipe = ::fcntl(descriptor, F_GETPIPE_SZ) >= 0;
  const bool is_socket = ::isfdtype(descriptor, S_IFSOCK) == 1;
  while (!bytes.empty()) {
    pollfd wanted{.fd = descriptor, .events = POLLOUT};
    if (::poll(&wanted, 1, kMaxWaitMilliseconds) <= 0) {
      if (stop_requested()) throw StreamEnded(Publication::kStopped);
      continue;
    }
    const std::string_view piece = is_pipe ? bytes.substr(0, PIPE_BUF) : bytes;
    const ssize_t written = is_socket ? ::send(descriptor, piece.data(), piece.size(), MSG_DONTWAIT)
                                      : ::write(descriptor, piece.data(), piece.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      throw StreamEnded(Publication::kReaderLeft);
    } else if (errno != EINTR && errno != EAGAIN) {
      throw_errno();
    }
  }
}

}  // namespace

ResultTarget::ResultTarget(const fs::path& output, const JobDescription& job, S3Client s3)
    : name_(output.empty() || output == "-" ? "standard output" : output.native()),
      s3_(std::move(s3)) {
  for (const auto& [input, stamp] : job.stamps) {
    if (same_regular_file(output, input)) {
      throw InputError(fmt::format("the result cannot go to {}: the job reads that file", name_));
    }
  }
  try {
    destination_ = follow(output);
    is_url(output) ? check_object_writable() : check_writable();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::operation_canceled) throw StoppedBeforeStart();
    if (is_url(output)) throw InputError(error.what());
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
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw_errno("", EBADF);
    return;
  }
  const fs::file_status status = fs::status(path());
  if (is_directory(status) || !path().has_filename()) throw_errno("", EISDIR);
  if (is_socket(status)) throw_errno("", ENXIO);
  if (exists(status) && ::access(path().c_str(), W_OK) != 0) throw_errno();
  is_stream_ = exists(status) && !is_regular_file(status);
  awaits_opening_ = is_fifo(status);
  if (is_stream_) return;
  if (const char* obstacle = obstacle_to_replacing(path())) {
    throw InputError(fmt::format("cannot replace {}: {}", name_, obstacle));
  }
  const fs::path trial = draft_of(path(), std::to_string(random_number()));
  real_file_system().open(trial, FileSystem::Mode::kCreate);
  ::unlink(trial.c_str());
}

void ResultTarget::check_object_writable() const {
  if (path().has_filename()) s3_.begin_upload(path());
  // S3 would allow an object beside a folder of its name, but other stores fail to complete it.
  bool is_folder = !path().has_filename();
  best_effort([&] { is_folder = is_folder || !s3_.names_in(path()).empty(); });
  if (is_folder) throw InputError(fmt::format("cannot write {}: it is a folder", name_));
}

void remove_drafts(const fs::path& output, const fs::path& run_folder) {
  if (is_url(output)) return;  // An upload does not show whose it is.
  const fs::path first = draft_of(output, run_folder);
  ::unlink(first.c_str());
  best_effort([&] {
    for (const std::string& name : real_file_system().list(output.parent_path())) {
      if (name.starts_with(first.filename().native() + "-"))
        ::unlink((output.parent_path() / name).c_str());
    }
  });
}

void ResultTarget::set_fence(Fence fence) {
  fence_ = std::move(fence);
  Retries retries = s3_.retries();
  retries.before_retry = [earlier = retries.before_retry, require_run = fence_.require_run] {
    if (earlier) earlier();
    require_run();
  };
  s3_ = S3Client(std::move(retries));
}

void ResultTarget::remove_leftover(const fs::path& run_folder) const {
  if (is_stream_) return;
  if (!is_url(path())) {
    for (std::uint64_t generation = 0; generation <= fence_.generation; ++generation)
      ::unlink(draft_of(path(), run_folder, generation).c_str());
    return;
  }
  const std::string& url = path().native();
  const std::string prefix(url.begin(),
                           std::ranges::mismatch(url, snapshot_of(url, 0).native()).in1);
  best_effort([&] {
    s3_.abort_uploads(prefix, [&](const fs::path& found) {
      const bool is_own = found == path() || (found.parent_path() == path().parent_path() &&
                                              is_snapshot_of(path(), found.filename()));
      // What was listed while this root still had the lease cannot be its successor's.
      if (is_own) fence_.require_run();
      return is_own;
    });
  });
}

void ResultTarget::rethrow_for_user(const std::system_error& error) const {
  if (error.code() == std::errc::operation_canceled) throw;
  const std::string lead = fmt::format("cannot write {}: ", name_);
  const std::string cause = error.what();
  throw FatalError(cause.starts_with(lead) ? cause : lead + cause);
}

std::unique_ptr<Upload> ResultTarget::upload(const fs::path& url, const Source& source) const {
  std::unique_ptr<Upload> draft = s3_.begin_upload(url);
  source([&](std::string_view bytes) { draft->append(bytes); });
  draft->flush();
  return draft;
}

std::unique_ptr<AtomicFile> ResultTarget::write_draft(FileSystem& files, const fs::path& run_folder,
                                                      const fs::path& file,
                                                      const Source& source) const {
  auto draft = std::make_unique<AtomicFile>(
      file, AtomicFile::Options{.draft = draft_of(path(), run_folder, fence_.generation),
                                .permissions_from = exists(file) ? file : path(),
                                .files = &files});
  source([&](std::string_view bytes) { draft->append(bytes); });
  draft->sync();
  return draft;
}

void ResultTarget::prepare(FileSystem& files, const fs::path& run_folder, Source source,
                           DryRun dry_run) {
  source_ = std::move(source);
  try {
    if (is_stream_) {
      if (dry_run == DryRun::kYes) source_([](std::string_view /*bytes*/) {});
    } else if (is_url(path())) {
      uploaded_ = upload(path(), source_);
    } else {
      prepared_ = write_draft(files, run_folder, path(), source_);
    }
  } catch (const std::system_error& error) {
    rethrow_for_user(error);
  }
}

Publication ResultTarget::publish(FileSystem& files, const std::function<bool()>& stop_requested) {
  try {
    return is_stream_ ? stream(stop_requested) : replace(files);
  } catch (const StreamEnded& ended) {
    return ended.publication;
  } catch (const std::system_error& error) {
    rethrow_for_user(error);
  }
}

void ResultTarget::publish_beside(FileSystem& files, const fs::path& run_folder,
                                  const fs::path& sibling, const Source& source) const {
  if (is_url(sibling)) {
    const std::unique_ptr<Upload> draft = upload(sibling, source);
    fence_.require_run();
    return draft->complete();
  }
  if (!holds(files, sibling, source)) {
    const std::unique_ptr<AtomicFile> draft = write_draft(files, run_folder, sibling, source);
    fence_.require_run();
    draft->publish();
  }
  try {
    files.sync_folder(path().parent_path());
  } catch (const std::system_error& error) {
    // A folder without read permission cannot be synced.
    if (error.code().value() != EACCES) throw;
  }
}

Publication ResultTarget::replace(FileSystem& files) {
  fence_.require_run();
  if (uploaded_) {
    std::exchange(uploaded_, nullptr)->complete();
    return Publication::kWhole;
  }
  std::exchange(prepared_, nullptr)->publish();
  const bool synced = best_effort([&] { files.sync_folder(path().parent_path()); });
  return synced ? Publication::kWhole : Publication::kNotDurable;
}

Publication ResultTarget::stream(const std::function<bool()>& stop_requested) {
  Descriptor opened;
  while (!destination_.descriptor && !(opened = open_stream(path()))) {
    if (errno != ENXIO || !awaits_opening_) throw_errno();
    if (stop_requested()) return Publication::kStopped;
    ::poll(nullptr, 0, kMaxWaitMilliseconds);  // The pipe has no reader yet.
  }
  awaits_opening_ = false;
  fence_.require_run();
  const int descriptor = opened ? opened.get() : *destination_.descriptor;
  source_([&](std::string_view bytes) {
    streamed_ = Streamed::kPart;
    write_stream(descriptor, bytes, stop_requested);
  });
  streamed_ = Streamed::kWhole;
  return Publication::kWhole;
}

}  // namespace understudy::engine
