// What a user asks of a run, and how it ended.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "formats/writers/result_format.hpp"
#include "runs/cluster/cluster.hpp"
#include "supervision/tree/tree.hpp"
#include "understudy/main.hpp"

namespace understudy::engine {

/// How many workers may be dropped: a count, or a share of the run's workers.
struct Tolerance {
  double amount = 0;
  bool percent = false;
};

/// Asks the workers to write a trace of each round, for `check`.
struct Tracing {
  std::string file;              ///< Empty: no trace.
  std::uint64_t supersteps = 0;  ///< Unless it is 0, the run fails if it takes more than this.
};

/// In the order of the values of --device.
enum class DevicePreference : std::uint8_t { kAuto, kCpu, kCuda, kPreferCuda };

/// A requested resource, such as a GPU or a host, is not available.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A job whose code comes through its one input, a pipe whose bytes differ from call to call. An
/// interpreter has global state, so each of its workers gets a process of its own.
struct InterpretedJob {
  std::string code_digest;  ///< It counts as part of the build.
  std::string data_digest;  ///< It takes the place of the pipe's hash.
};

class Lease;

/// A node has won the lease, and goes on with the run as its root.
struct Takeover {
  std::shared_ptr<Lease> lease;
  std::vector<std::string> keys;  ///< Of the earlier roots, which other nodes may present.
  std::map<std::string, std::string> pipes;  ///< As in `RunSummary`.
  std::vector<std::string> warnings;         ///< What the user is to be told of it.
};

struct RunRequest {
  detail::JobType job;
  std::map<std::string, std::string> parameters;  ///< Those that were given, as text.
  std::map<std::string, std::string> inputs;      ///< Paths, by name.
  std::map<std::string, std::string> reading;  ///< The options on reading them, such as "--format".
  std::set<std::string> earlier_results;       ///< The inputs that are given as a run's @NAME.
  std::filesystem::path bad_records;           ///< Where to list them; empty: beside the output.
  std::filesystem::path output;                ///< Empty: standard output.
  std::map<std::string, std::filesystem::path> outputs;  ///< Further ones, by name.
  std::optional<ResultFormat> output_format;  ///< Of the outputs whose names have no extension.
  std::optional<std::uint64_t> top;
  std::optional<InterpretedJob> interpreted;

  /// Each that is left out is chosen to suit the machine and the input.
  std::optional<std::uint32_t> workers;
  std::optional<std::uint32_t> processes;
  std::optional<std::uint32_t> threads;
  std::optional<Tolerance> tolerance;
  /// The four fields above override their counterparts in it.
  TreeOptions options;
  DevicePreference device = DevicePreference::kAuto;

  std::filesystem::path run_folder;      ///< Empty: one in the user's state folder.
  std::filesystem::path scratch_folder;  ///< Empty: the logs are in the run directory.
  ClusterRequest cluster;                ///< Used if `options.cluster` is set.
  std::optional<Takeover> takeover;
  bool fresh = false;
  std::vector<FaultSpec> faults;
  Tracing tracing;

  std::string name;  ///< Empty: it has none.
  bool cache = false;
  bool skip_if_missing = false;
  std::string command;  ///< An encoded `StoredCommand`, if a command has started it.
  /// It is a `resume` of the checkpoint in `run_folder`, so the build and changeable parameters may
  /// differ, and inputs may be gone.
  bool resumes_checkpoint = false;
  /// A command of this program with these words, as the user would type it. Unset if it has none.
  std::function<std::string(const std::vector<std::string>& words)> spell_command;
};

enum class RunStatus : std::uint8_t {
  kSucceeded,
  kPartial,  ///< The output lacks the workers that were dropped.
  kStopped,
  kFailed,
  kRefused,      ///< Bad usage or bad input.
  kUnavailable,  ///< A device or a host that was asked for is not there.
  kSkipped,
};

/// Ends a run before any work. `what` is the reason.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How much of an output has gone to its stream, from where it cannot be taken back.
enum class Streamed : std::uint8_t { kNothing, kPart, kWhole };

struct RunEnd {
  bool has_output() const {
    return status == RunStatus::kSucceeded || status == RunStatus::kPartial;
  }

  RunStatus status = RunStatus::kFailed;
  std::string error;
  std::string stack_trace;
  std::uint64_t rows = 0;
  std::map<std::string, double> results;
  std::map<std::string, std::int64_t> counters;
  std::vector<WorkerId> dropped;
  std::optional<std::uint64_t> checkpoint;  ///< The superstep from which it can be resumed.
  std::filesystem::path kept_folder;        ///< The run directory, if it was left in place.
  /// Job code that could not be interrupted may still be running on a thread of this process.
  bool job_may_be_running = false;

  std::optional<FailureKind> failure_kind;  ///< If a worker or a node has failed the run.
  std::optional<WorkerId> replayable;       ///< The worker that failed, if `replay` can run it.
  std::uint64_t supersteps = 0;
  std::uint64_t attempts = 0;                 ///< Of all workers together.
  std::map<std::string, std::string> stamps;  ///< Of the outputs that are files, by name.
  /// For the registry: of the inputs by `digest_key`, and of a named run's outputs by name.
  std::map<std::string, std::string> input_digests, output_digests;
  std::string cache_key;    ///< Empty unless another run may reuse the outputs.
  bool taken_over = false;  ///< By another root, whose files this one must now leave alone.
  /// If that root goes on with the run in `kept_folder`: the keys with which this host can join it.
  std::optional<std::vector<std::string>> joins_with;
  std::map<std::string, Streamed> streamed;  ///< By this root before that, for each output.
  std::string cached_from;                   ///< The id of the run whose outputs it has reused.
  std::string skipped_because;
};

int exit_status(RunStatus status);

/// "succeeded", "partial", "stopped", "failed" or "skipped".
const char* name_of(RunStatus status);
const char* name_of(FailureKind kind);
/// Empty unless the run has failed.
std::string failure_class(const RunEnd& end);

/// Converts the exception that is being handled into the end of a run.
RunEnd end_by_current_exception();

}  // namespace understudy::engine
