// Keeps the snapshots of different runs apart when the runs have the same output.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runs/launch/job_description.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {

/// While a run can be resumed, a marker file beside each output says that the snapshots there are
/// that run's.
class SnapshotOwner {
 public:
  /// `outputs` are paths by name. `job` must outlive this object.
  SnapshotOwner(RunId run, std::map<std::string, std::string> outputs, const JobDescription& job,
                const S3Client& s3)
      : id_(std::to_string(run.value)),
        outputs_(std::move(outputs)),
        job_(job),
        files_(s3.retries()) {}

  /// Call it before publishing. It moves other runs' snapshots, and this run's from the superstep
  /// `outdated_from` on, into a new folder beside them, such as field.npy.older. Only their names
  /// show what they are, so none is removed or replaced. Returns the warnings. Throws FatalError.
  std::vector<Event> claim(std::uint64_t outdated_from) const;

  /// Marks the snapshots that are there as this run's. Release 1.0 wrote no markers.
  void adopt() const;

  /// Removes this run's markers.
  void release() const;

 private:
  std::vector<std::filesystem::path> snapshots_of(const std::filesystem::path& output,
                                                  std::uint64_t first) const;
  std::filesystem::path make_older_folder(const std::filesystem::path& output) const;
  bool owns(const std::filesystem::path& output) const;

  std::string id_;
  std::map<std::string, std::string> outputs_;
  const JobDescription& job_;
  mutable Storage files_;
};

}  // namespace understudy::engine
