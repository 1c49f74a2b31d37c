// Publishes one output to a file, an object in a bucket, or a stream.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/files/atomic_file.hpp"
#include "base/files/file_system.hpp"
#include "base/files/paths.hpp"
#include "runs/launch/job_description.hpp"
#include "storage/s3/client.hpp"

namespace understudy::engine {

enum class Publication : std::uint8_t {
  kWhole,
  kNotDurable,  ///< It is in place, but its folder could not be synced.
  kReaderLeft,  ///< The other end of a pipe was closed, as `head` does.
  kStopped,     ///< The run was stopped while it waited for a pipe.
};

/// Removes the hidden files in which any root of the run in `run_folder` was writing `output`.
void remove_drafts(const std::filesystem::path& output, const std::filesystem::path& run_folder);

/// Keeps a root that has lost its lease from publishing. Its draft exists before it calls
/// `require_run`, and its successor removes that draft after taking the lease. So either the call
/// fails, or the draft is published before the successor's, or it is gone.
struct Fence {
  std::uint64_t generation = 0;  ///< Of the lease; 0 without one.
  std::function<void()> require_run = [] {};
};

/// A regular file or an object, which is replaced whole or not at all, or else a stream: a pipe, a
/// device or a descriptor such as standard output. An object's draft is a multipart upload. If `s3`
/// cancels a request, the call ends with that std::system_error.
class ResultTarget {
 public:
  /// Gives the result's bytes to a sink, the same each time, or throws.
  using Source = std::function<void(const ByteSink&)>;

  /// Throws InputError if `output` cannot be written, or is among the job's inputs.
  ResultTarget(const std::filesystem::path& output, const JobDescription& job,
               S3Client s3 = S3Client());
  ResultTarget(const ResultTarget&) = delete;
  ResultTarget& operator=(const ResultTarget&) = delete;
  /// Unblocks a reader that is still waiting to open a named pipe.
  ~ResultTarget();

  /// Absolute, and the same for every name of the target.
  const std::filesystem::path& path() const { return destination_.path; }
  /// For messages.
  const std::string& name() const { return name_; }
  bool is_stream() const { return is_stream_; }
  Streamed streamed() const { return streamed_; }

  void set_fence(Fence fence);

  /// Removes the drafts that this or an earlier generation of the run in `run_folder` may have
  /// left.
  void remove_leftover(const std::filesystem::path& run_folder) const;

  /// Whether a source is run once, to verify it, before any of it is written to a stream.
  enum class DryRun : bool { kNo, kYes };

  /// Runs `source`, into a draft unless this is a stream, but publishes nothing yet. Throws what
  /// `source` throws, or FatalError. The caller holds the lock of `run_folder`.
  void prepare(FileSystem& files, const std::filesystem::path& run_folder, Source source,
               DryRun dry_run = DryRun::kYes);

  /// Follows `prepare`, and throws likewise. The caller decides what SIGPIPE does.
  Publication publish(FileSystem& files, const std::function<bool()>& stop_requested);

  /// Atomically and durably writes `source` to `sibling`, in the same folder, unless it already has
  /// those bytes. Throws what `source` throws, FatalError or std::system_error.
  void publish_beside(FileSystem& files, const std::filesystem::path& run_folder,
                      const std::filesystem::path& sibling, const Source& source) const;

 private:
  void check_writable();
  void check_object_writable() const;
  [[noreturn]] void rethrow_for_user(const std::system_error& error) const;
  std::unique_ptr<Upload> upload(const std::filesystem::path& url, const Source& source) const;
  std::unique_ptr<AtomicFile> write_draft(FileSystem& files,
                                          const std::filesystem::path& run_folder,
                                          const std::filesystem::path& file,
                                          const Source& source) const;
  Publication replace(FileSystem& files);
  Publication stream(const std::function<bool()>& stop_requested);

  std::string name_;
  Source source_;
  S3Client s3_;
  Fence fence_;
  std::unique_ptr<AtomicFile> prepared_;
  std::unique_ptr<Upload> uploaded_;
  Destination destination_;
  bool is_stream_ = false;
  bool awaits_opening_ = false;
  Streamed streamed_ = Streamed::kNothing;
};

}  // namespace understudy::engine
