// Manifests: the numbered files that say which checkpoints are committed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/protocol/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// What a run knows of the files of one input.
struct InputContent {
  std::string stamp;   ///< Their sizes and times. While it is the same, they need no hashing.
  std::string digest;  ///< Of their bytes; empty if it is not known.
};

struct Manifest {
  /// 0 in the manifests of release 1.0, whose `identity` and `declared` need upgrading.
  static constexpr std::uint16_t kRevision = 1;
  static constexpr std::uint64_t kNoSuperstep = UINT64_MAX;

  RunId run;
  /// Everything but file contents that determines the result, keyed by the names that users see.
  std::map<std::string, std::string> identity;
  std::uint32_t workers = 0;
  std::vector<Checkpoint> checkpoints;  ///< Oldest first.
  /// The job's states, aggregates and channels by name, each with its type.
  std::map<std::string, std::string> declared;
  std::string command;  ///< What starts the run again; empty if no command has started it.
  std::uint16_t revision = kRevision;
  std::map<std::string, InputContent> inputs;  ///< By name; pipes are in `identity`.
  std::string portable_key;  ///< Finds the run again after its working folder has been moved.
  /// The run's snapshots from this superstep on were made by another build or other parameters.
  std::uint64_t stale_snapshots_from = kNoSuperstep;
  std::string working_folder_id;  ///< It stays the same when that folder is renamed.
  bool finished = false;          ///< The run has succeeded, with --keep-final.
};

/// The chain of manifests in a run directory, as one root sees and extends it.
class ManifestChain {
 public:
  /// Reads the newest intact manifest. Throws NewerFormat, or std::system_error if the folder
  /// cannot be listed or a manifest cannot be read.
  ManifestChain(FileSystem& files, const std::filesystem::path& run_folder);

  const std::optional<Manifest>& found() const { return found_; }
  /// One line for each newer manifest that was damaged, and therefore skipped.
  const std::vector<std::string>& damage() const { return damage_; }

  /// The highest number of a manifest in a run directory, intact or not; 0 if there is none.
  static std::uint64_t last_number(FileSystem& files, const std::filesystem::path& run_folder);
  /// Makes the claim's number higher than this one.
  void pass_over(std::uint64_t number);

  /// Takes the run over by publishing the next number, and returns that number. A claim is never
  /// removed while the run lasts, so an earlier root always finds its next number taken. Throws
  /// FatalError if another root has published since the chain was read, or std::system_error.
  std::uint64_t claim(const Manifest& manifest);

  /// Durably publishes the next number and removes this root's commits but the last two. Throws
  /// FatalError if another root has claimed the run, or std::system_error, after which the
  /// manifest has been withdrawn, as far as the disk allows.
  void commit(const Manifest& manifest);

 private:
  void read_newest(std::span<const std::uint64_t> numbers);
  void publish(const Manifest& manifest);
  /// Returns false if the number is taken.
  bool link_as(std::uint64_t number, std::span<const std::byte> record);
  bool is_own(std::uint64_t number) const;

  FileSystem* files_;
  std::filesystem::path folder_;
  std::uint64_t author_;
  std::uint64_t last_ = 0;              ///< The highest number that this root knows to be taken.
  std::vector<std::uint64_t> commits_;  ///< This root's, oldest first.
  std::optional<Manifest> found_;
  std::vector<std::string> damage_;
};

}  // namespace understudy::engine
