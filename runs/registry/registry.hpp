// The registry: an SQLite file with an entry for each of a user's runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runs/registry/database.hpp"

namespace understudy::engine {

/// One start of a run. Times are seconds since 1970.
struct LaunchEntry {
  /// As `name_of(RunStatus)`, or "running" or "interrupted".
  std::string state = "running";
  std::string failure_class;
  std::string message;
  std::string build;
  std::string host;
  std::int64_t pid = 0;
  double started = 0;
  double ended = 0;           ///< 0 if it is not known.
  std::int64_t attempts = 0;  ///< Of all workers together.
};

struct RunEntry {
  using Texts = std::map<std::string, std::string>;

  std::string id;
  std::string name;
  std::string job;
  std::string command;  ///< An encoded `StoredCommand`.
  std::string run_dir;  ///< Empty once nothing of the run is left there.
  std::string cached_from;
  std::string cache_key;  ///< Empty unless its outputs may be reused.
  std::int64_t supersteps = 0;
  std::int64_t rows = 0;
  Texts parameters;
  Texts inputs;        ///< Paths, by name.
  Texts fingerprints;  ///< Of the inputs' files by path, and of pipes by name.
  Texts outputs;       ///< Absolute paths, by name. The main one's name is empty.
  Texts stamps;        ///< Of those, as they were published.
  Texts results;
  Texts counters;
  Texts input_digests;                ///< By `digest_key`.
  Texts output_digests;               ///< By name, if the run has one.
  std::vector<LaunchEntry> launches;  ///< Oldest first, and never empty.

  const std::string& state() const { return launches.back().state; }
};

/// Every call throws DatabaseError. It keeps no journal in shared memory, so the file may be on
/// NFS if locks hold between the hosts that use it.
class Registry {
 public:
  /// Reads as empty, and makes no file, until something is saved. Throws InputError too.
  Registry();
  explicit Registry(std::filesystem::path file) : file_(std::move(file)) {}

  /// Saves the entry with its last launch. Earlier launches that never ended become "interrupted".
  /// If a later launch has taken the run over, only the launch is saved.
  void save(const RunEntry& entry);
  /// Clears the entry's run directory, if it is `run_dir`.
  void forget_run_dir(const std::string& id, const std::string& run_dir);
  void forget(const std::string& id);

  // Each returns the most recently launched runs first.
  std::vector<RunEntry> newest(std::int64_t count);
  std::vector<RunEntry> with_id_prefix(const std::string& prefix);
  std::vector<RunEntry> named(const std::string& name, std::int64_t count);
  std::vector<RunEntry> latest_success(const std::string& name);
  std::vector<RunEntry> not_ended();
  std::vector<RunEntry> with_run_dir();
  std::vector<RunEntry> reusable(const std::string& cache_key);

  /// What any run has under this key of its `input_digests`, or "".
  std::string input_digest(const std::string& key);

 private:
  void open();
  bool is_empty() const;
  std::vector<RunEntry> select(const std::string& condition,
                               const std::vector<Database::Value>& values, std::int64_t count = -1);
  std::optional<RunEntry> load(const std::string& id);

  std::filesystem::path file_;
  std::optional<Database> database_;
};

double seconds_since_1970();

}  // namespace understudy::engine
