// How an attempt can fail.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/protocol/ids.hpp"
#include "messages/protocol/records.hpp"

namespace understudy::engine {

enum class FailureKind : std::uint8_t {
  kKilled,        ///< From outside: SIGKILL and the like.
  kFrozen,        ///< No heartbeat came.
  kNodeLost,      ///< Its host died, fell silent or left.
  kOutOfMemory,   ///< std::bad_alloc, or the kernel's OOM killer.
  kTransient,     ///< TransientError.
  kException,     ///< An exception of no known type.
  kCrashed,       ///< SIGSEGV, SIGABRT and the like, or a call to exit.
  kDeviceFailed,  ///< Its GPU lost its context, or has too little memory.
  kDeviceBusy,    ///< Its GPU is not free.
  kHung,          ///< Past --superstep-timeout.
  kFatal,         ///< FatalError.
  kBadInput,      ///< InputError.
  kLimitReached,  ///< A limit such as `ulimit -u` or `-v` refused a thread, a process or memory.
};

inline bool is_of_device(FailureKind kind) {
  return kind == FailureKind::kDeviceFailed || kind == FailureKind::kDeviceBusy;
}

/// A point in a job, as its user thinks of it.
struct Place {
  Phase phase = Phase::kLoad;
  std::uint64_t superstep = 0;

  auto operator<=>(const Place&) const = default;
};

inline Place place_at(const RoundHeader& header) { return {header.phase, header.superstep}; }

/// "while loading", "in superstep 7" or "while writing the output".
std::string describe(Place place);

/// A round that a worker has begun.
struct Position {
  Epoch epoch;
  Round round;
  Place place;

  auto operator<=>(const Position&) const = default;
};

struct Failure {
  FailureKind kind = FailureKind::kKilled;
  std::string cause;  ///< One line, such as "killed by SIGKILL" or an exception's message.
  Place place;
  std::optional<WorkerId> culprit;  ///< The worker whose code failed, where that is known.
  std::string stack_trace;          ///< Of a crash, or an interpreter's traceback.
  Position reached;  ///< The furthest that the failed workers had come, if that is known.
};

/// The values that a gauge has been set to.
struct GaugeSeries {
  std::uint64_t count = 0;
  double last = 0;
  std::uint64_t stride = 1;
  std::vector<double> values;  ///< The first, and then one in each `stride`.
};

/// What one attempt has done so far.
struct AttemptStats {
  std::uint64_t computed = 0;  ///< Supersteps, those replayed included.
  std::uint64_t replayed = 0;
  double restore_seconds = 0;  ///< Restoring or reloading, and preparing.
  double replay_seconds = 0;
  double compute_seconds = 0;  ///< In supersteps that were not replayed.
  std::uint64_t sent_bytes = 0;
  std::uint64_t logged_bytes = 0;   ///< Before compression.
  std::uint64_t process_bytes = 0;  ///< What its process has in memory, mapped files aside.
  std::map<std::string, std::int64_t> state_bytes;  ///< Only once it has finished.
  double checkpoint_seconds = 0;  ///< Copying states. They are written in the background.
  double busy_seconds = 0;        ///< All but the waits for other workers and the coordinator.
  std::map<std::string, std::int64_t> counts;  ///< The job's counters.
  std::map<std::string, GaugeSeries> gauges;
  std::uint64_t collectives = 0;
};

}  // namespace understudy::engine
