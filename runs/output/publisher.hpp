// The files that a run gives its user: its outputs, and their snapshots.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runs/output/result_target.hpp"
#include "runs/output/snapshot_names.hpp"

namespace understudy::engine {

class Publisher {
 public:
  struct Delivered {
    std::uint64_t rows = 0;  ///< Of the main output.
    bool stopped = false;    ///< The run was stopped while it waited for a pipe or a store.
    std::vector<Event> events;
  };

  /// Throws InputError if an output cannot be written, is an input, or is another output too.
  Publisher(const RunRequest& request, const JobDescription& job, S3Client s3 = S3Client());

  /// For a root with a lease: see `Fence`. Call it before `remove_leftovers`. `require_run` is
  /// called just before each output or snapshot appears, and throws if the lease is lost.
  void fence(std::uint64_t generation, const std::function<void()>& require_run);

  const S3Client& s3() const { return s3_; }
  const std::filesystem::path& main_path() const { return targets_.at("").path(); }

  /// The outputs that are files, by name.
  std::map<std::string, std::string> files() const;
  std::map<std::string, Streamed> streamed() const;
  /// Whether `files` covers all of the run's output: it has no stream and has made no snapshot.
  bool made_only_files() const { return files().size() == targets_.size() && !made_snapshots_; }

  /// Removes the drafts that a killed or replaced root of `run_folder` may have left, and aborts
  /// the unfinished uploads of the outputs and their snapshots.
  void remove_leftovers(const std::filesystem::path& run_folder) const;

  /// Makes one superstep's snapshots durable, and removes the parts up to that superstep, of any
  /// attempt. Throws FatalError, as does every later call, so that the series has no gap.
  std::vector<Event> publish_snapshots(const RunStore& store,
                                       const std::filesystem::path& run_folder,
                                       const Snapshot& snapshot);

  /// No output appears before every part has been verified and every file written. Throws
  /// DamagedFile or FatalError.
  Delivered publish(const RunStore& store, const std::filesystem::path& run_folder,
                    std::span<const WorkerOutput> workers,
                    const std::function<bool()>& stop_requested);

  /// Likewise, with the bytes of `earlier` files, by name. A file already in place is not copied.
  Delivered publish_copies(FileSystem& files, const std::filesystem::path& run_folder,
                           const std::map<std::string, std::string>& earlier,
                           const std::function<bool()>& stop_requested);

 private:
  void deliver(FileSystem& files, const std::set<std::string>& left,
               const std::function<bool()>& stop_requested, Delivered& published);
  void add(const std::string& name, const std::filesystem::path& path);
  std::filesystem::path snapshot_path(const std::string& name, std::uint64_t superstep) const;

  const JobDescription& job_;
  S3Client s3_;
  std::map<std::string, ResultTarget> targets_;
  std::set<std::string> warned_;  ///< Streams whose dropped snapshots were reported.
  std::string snapshot_error_;
  bool made_snapshots_ = false;
};

}  // namespace understudy::engine
