// Where a result is published.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "persistence/file_system.hpp"
#include "runs/parts.hpp"
#include "runs/paths.hpp"

namespace understudy::engine {

enum class Publication : std::uint8_t {
  kWhole,
  kNotDurable,  ///< It is in place, but its folder could not be synced.
  kReaderLeft,  ///< The other end of a pipe was closed, as `head` does.
  kStopped,     ///< The run was stopped while it waited for a pipe.
};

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
  /// Lets go of a reader that is still waiting at a named pipe.
  ~ResultTarget();

  /// Absolute, and the same for every name of the target.
  const std::filesystem::path& path() const { return destination_.path; }

  /// Removes the temporary file that a killed run in `run_folder` may have left.
  void remove_leftover(const std::filesystem::path& run_folder) const;

  /// Throws what `source` throws, or FatalError. A stream gets nothing unless `source` has run
  /// through once. The caller holds the lock of `run_folder`, and decides what SIGPIPE does.
  Publication publish(FileSystem& files, const std::filesystem::path& run_folder,
                      const Source& source, const std::function<bool()>& stop_requested);

 private:
  void check_writable();
  std::filesystem::path temporary_for(const std::filesystem::path& run_folder) const;
  Publication replace(FileSystem& files, const std::filesystem::path& temporary,
                      const Source& source) const;
  Publication stream(const Source& source, const std::function<bool()>& stop_requested);

  std::string name_;  ///< For messages.
  Destination destination_;
  bool is_stream_ = false;
  bool awaits_opening_ = false;
};

}  // namespace understudy::engine
