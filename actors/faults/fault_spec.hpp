// Describes and parses the faults that a user injects with --fault.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/protocol/failure.hpp"

namespace understudy::engine {

struct FaultSpec {
  enum class Kind : std::uint8_t {
    kKill,              ///< "kill": SIGKILL to the worker's process.
    kFreeze,            ///< "freeze": SIGSTOP to it.
    kCrash,             ///< "crash": SIGSEGV in the worker's thread.
    kHang,              ///< "hang": the job's code never returns.
    kThrow,             ///< "throw": TransientError.
    kFatal,             ///< "fatal": FatalError.
    kOutOfMemory,       ///< "oom": std::bad_alloc.
    kCutLinks,          ///< "cut": every connection of the worker's process is shut down.
    kFullDisk,          ///< "full": the attempt's logs and checkpoints get ENOSPC from here on.
    kDamageLog,         ///< "damage-log": its log is lost, and then it throws.
    kDamageCheckpoint,  ///< "damage-checkpoint": the same for its newest checkpoint.
    kKillRoot,          ///< "kill-root": SIGKILL to the process that the user started.
    kKillNode,          ///< "kill-node": SIGKILL to its node's process, and so to all on that host.
    kDeviceLost,        ///< "device-lost": a kernel aborts, which ruins its GPU's context.
    kDeviceBusy,        ///< "device-busy": its GPU is reported busy.
  };

  enum class Moment : std::uint8_t {
    kWork,        ///< "7", "load", "finish": when the job's hook has done its work.
    kReplay,      ///< "7.replay": when that superstep is replayed.
    kBarrier,     ///< "7.barrier": just after the worker has published its record.
    kPublish,     ///< "7.publish": when that record is written, but not yet published.
    kCheckpoint,  ///< "7.checkpoint": while writing the first checkpoint from that superstep on.
  };

  Kind kind = Kind::kKill;
  WorkerId worker;
  Place place;
  Moment moment = Moment::kWork;
  /// "7.collective-3", "7.collective-3.publish": the barrier is that of the superstep's fourth
  /// collective, and not that of its end.
  std::optional<std::uint64_t> collective;

  /// Whether it affects a whole process, and so needs separate worker processes.
  bool needs_processes() const;
};

/// Reads "KIND:WORKER@WHEN", or throws InputError.
FaultSpec parse_fault(std::string_view text);

/// The text that `parse_fault` reads.
std::string to_string(const FaultSpec& fault);

/// The kinds and moments, for --help.
std::string fault_help();

}  // namespace understudy::engine
