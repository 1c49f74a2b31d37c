// What to do about a failure: Erlang/OTP's restart budget and escalation, with backoff.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "messages/protocol/failure.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

struct RestartDecision {
  enum class Kind : std::uint8_t {
    kRestart,   ///< The child that failed.
    kEscalate,  ///< Its supervisor's children: a worker's whole process, or every worker.
    kDrop,      ///< Continue without `dropped`, and restart the child's other workers.
    kFail,
  };
  Kind kind = Kind::kRestart;
  Seconds delay{0};
  std::vector<WorkerId> dropped;
  std::string reason;  ///< Why it gives up; empty if the failure's cause says it all.
};

class RestartPolicy {
 public:
  /// `dropped` workers are gone already. `seed` decides the jitter.
  RestartPolicy(const TreeOptions& options, std::uint32_t dropped, std::uint64_t seed);

  /// The run has released `round`. Failures expire only when it passes its furthest round.
  void on_progress(Round round);

  /// Decides on the failure of one child: a worker, or a process with these workers.
  RestartDecision decide_restart(const std::vector<WorkerId>& workers, const Failure& failure,
                                 Seconds now);

 private:
  /// Failures of different workers at one point of the run: a group, which counts once.
  struct Restart {
    Round furthest;
    Seconds time;
    std::set<WorkerId> workers;
  };

  /// Counts the failure, and returns how often its first worker has failed without progress.
  std::uint32_t count(const std::vector<WorkerId>& workers, Seconds now);
  RestartDecision drop(std::vector<WorkerId> workers);
  Seconds backoff(std::uint32_t failures);

  RestartOptions options_;
  bool recovers_;
  bool avoids_devices_;
  std::uint32_t droppable_;
  std::minstd_rand jitter_;
  Round furthest_;
  std::vector<Restart> restarts_;
  /// Failures that look like a bug, by the child's first worker and by place.
  std::map<std::pair<WorkerId, Place>, std::uint32_t> failure_counts_;
};

}  // namespace understudy::engine
