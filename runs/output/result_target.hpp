// Publishes one output to a file or a stream.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/files/atomic_file.hpp"
#include "base/files/file_system.hpp"
#include "base/files/paths.hpp"
#include "runs/launch/job_description.hpp"

namespace understudy::engine {

enum class Publication : std::uint8_t {
  kWhole,
  kNotDurable,  ///< It is in place, but its folder could not be synced.
  kReaderLeft,  ///< The other end of a pipe was closed, as `head` does.
  kStopped,     ///< The run was stopped while it waited for a pipe.
};

/// The hidden file in which the run in `run_folder` writes `output` before it is published.
std::filesystem::path draft_of(const std::filesystem::path& output,
                               const std::filesystem::path& run_folder);

/// A regular file, which is replaced whole or not at all, or else a stream: a pipe, a device or a
/// descriptor such as standard output.
class ResultTarget {
 public:
  /// Gives the result's bytes to a sink, the same each time, or throws.
  using Source = std::function<void(const ByteSink&)>;

  /// Throws InputError if `output` cannot be written, or is among the job's inputs.
  ResultTarget(const std::filesystem::path& output, const JobDescription& job);
  ResultTarget(const ResultTarget&) = delete;
  ResultTarget& operator=(const ResultTarget&) = delete;
  /// Unblocks a reader that is still waiting to open a named pipe.
  ~ResultTarget();

  /// Absolute, and the same for every name of the target.
  const std::filesystem::path& path() const { return destination_.path; }
  /// For messages.
  const std::string& name() const { return name_; }
  bool is_stream() const { return is_stream_; }

  /// Removes the draft that a killed run in `run_folder` may have left.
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
  std::unique_ptr<AtomicFile> write_draft(FileSystem& files,
                                          const std::filesystem::path& run_folder,
                                          const std::filesystem::path& file,
                                          const Source& source) const;
  Publication replace(FileSystem& files);
  Publication stream(const std::function<bool()>& stop_requested);

  std::string name_;
  Source source_;
  std::unique_ptr<AtomicFile> prepared_;
  Destination destination_;
  bool is_stream_ = false;
  bool awaits_opening_ = false;
};

}  // namespace understudy::engine
