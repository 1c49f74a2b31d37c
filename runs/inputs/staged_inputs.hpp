// A run's temporary input files: copies of pipes, digests, and what workers unpack.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>

#include "runs/launch/job_description.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {

/// The run was stopped while it waited for a pipe, or hashed an input.
struct StoppedBeforeStart : std::exception {};

/// A folder in the run directory. Everything in it belongs to the run.
inline constexpr const char* kStagedInputsName = "understudy-inputs";

class StagedInputs {
 public:
  /// Copies each of the job's pipes into the run directory, whose lock the caller holds, and points
  /// the job there. A root that has taken the run over passes the hashes of the copies that are
  /// there as `copied`. Throws InputError, FatalError or StoppedBeforeStart.
  StagedInputs(Storage& files, const RunStore& store, JobDescription& job,
               const std::optional<std::map<std::string, std::string>>& copied,
               const std::function<bool()>& stop_requested);

  /// Moves the files into another locked run directory, and points the job there. Neither is in a
  /// bucket.
  void move_to(const std::filesystem::path& run_folder, JobDescription& job);

  /// Whether the files stay, for a replay or for the next root.
  void set_kept(bool kept) { folder_.kept = kept; }

 private:
  /// The folder is removed on destruction, unless it is kept.
  struct Folder {
    Folder(Storage& storage, std::filesystem::path place, bool keeps)
        : files(storage), path(std::move(place)), kept(keeps) {}
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    Storage& files;
    std::filesystem::path path;
    bool kept;
  };

  void remove_leftovers(bool keeps_copies);

  Folder folder_;
};

/// Has the job unpack its inputs in `folder`, which is on this host's disk or shared with it.
void unpack_inputs_in(const std::filesystem::path& folder, JobDescription& job);

/// Gives the bytes of a pipe to `take` until they end, or until that returns false. Throws
/// InputError or StoppedBeforeStart.
void read_pipe(const std::string& path, const std::function<bool(std::string_view)>& take,
               const std::function<bool()>& stop_requested);

}  // namespace understudy::engine
