// A run's temporary input files: copies of pipes, digests, and what workers unpack.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>

#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// The run was stopped while it waited for a pipe, or hashed an input.
struct StoppedBeforeStart : std::exception {};

/// A folder in the run directory. Everything in it belongs to the run.
inline constexpr const char* kStagedInputsName = "understudy-inputs";

class StagedInputs {
 public:
  /// Copies each of the job's pipes into `run_folder`, whose lock the caller holds, and points the
  /// job there. Throws InputError, FatalError or StoppedBeforeStart.
  StagedInputs(const std::filesystem::path& run_folder, JobDescription& job,
               const std::function<bool()>& stop_requested);

  /// Moves the files into another locked run directory, and points the job there.
  void move_to(const std::filesystem::path& run_folder, JobDescription& job);

  /// Leaves the files where they are, for a replay or for a root that has taken the run over.
  void leave() { folder_.left = true; }

 private:
  /// The folder is removed on construction and, unless `left` is set, on destruction.
  class Folder {
   public:
    explicit Folder(std::filesystem::path place);
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
    bool left = false;
  };

  Folder folder_;
};

/// Gives the bytes of a pipe to `take` until they end, or until that returns false. Throws
/// InputError or StoppedBeforeStart.
void read_pipe(const std::string& path, const std::function<bool(std::string_view)>& take,
               const std::function<bool()>& stop_requested);

}  // namespace understudy::engine
