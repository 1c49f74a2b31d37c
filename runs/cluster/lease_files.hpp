// The files of the lease in a run directory, and the requests that other hosts leave beside them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "storage/storage.hpp"
#include "supervision/core/lease_rules.hpp"

namespace understudy::engine {

/// What a host needs to know to go on with a run as its root.
struct RunSummary {
  std::uint64_t launch = 0;  ///< Drawn when a command starts or resumes the run.
  std::uint64_t id = 0;      ///< 0 until the run directory is claimed.
  std::uint32_t failovers = 0;
  std::uint32_t nodes = 0;  ///< As in --nodes; 0 unless it is a cluster.
  bool on_gpus = false;
  std::string build;
  std::string command;                       ///< An encoded `StoredCommand`.
  std::string code_digest, data_digest;      ///< Of an `InterpretedJob`.
  std::map<std::string, std::string> pipes;  ///< Their hashes, by the names of their inputs.
  /// The files that this root writes in the run directory, since it cannot reach their places.
  std::map<std::string, std::string> diverted;
  std::map<std::string, std::string> marks;  ///< The files of `mark_folders`, by number.
};

struct LeaseRecord : LeaseTerms {
  /// By this host's clock, so it serves only for what is shown, and for guesses.
  bool looks_alive() const;

  std::string host;
  std::int64_t pid = 0;
  double taken_at = 0, renewed_at = 0;  ///< Seconds since 1970.
  bool released = false;                ///< Its holder no longer touches the run directory.
  std::string address;                  ///< Empty unless the root is open to nodes.
  std::uint32_t hosts = 0;              ///< That run workers or are spares.
  std::string message;                  ///< Why the run has failed.
  RunSummary run;
  std::string status_sample;
};

struct LeaseLook {
  LeaseView view;
  std::optional<LeaseRecord> record;  ///< That of `view.newest`.
};

/// Every call throws std::system_error.
class LeaseFiles {
 public:
  LeaseFiles(std::filesystem::path folder, Retries retries)
      : folder_(std::move(folder)), files_(std::move(retries)) {}

  const std::filesystem::path& folder() const { return folder_; }

  LeaseLook look();
  /// Does nothing if that generation exists.
  void create(const LeaseRecord& record);
  void rewrite(const LeaseRecord& record);
  /// Removes the record's generation, unless another host has created it.
  void withdraw(const LeaseRecord& record);
  /// Removes all generations but `kept`, oldest first, with the requests and a posted key.
  void remove_all(std::optional<std::uint64_t> kept);

  void request_stop(std::uint64_t launch, StopRequest request);
  /// Says, or no longer says, that the host `own` cannot reach the root `root`.
  void set_cut_off(std::uint64_t root, std::uint64_t own, bool cut_off);

 private:
  std::filesystem::path folder_;
  Storage files_;
};

/// The newest generation; nothing if there is none, or if it cannot be read.
std::optional<LeaseRecord> newest_lease(const std::filesystem::path& folder);

/// Watches the lease, and returns whether it stays as it is for its whole term.
bool lapses(LeaseFiles& files, const LeaseTerms& lease);

/// The name under which a root posts the run's key in a folder. It never does so in a bucket.
inline constexpr const char* kRunKeyName = "understudy.key";

}  // namespace understudy::engine
