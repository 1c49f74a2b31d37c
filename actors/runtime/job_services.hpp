// The callbacks through which a worker creates its job, opens GPUs and writes output.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "messages/protocol/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy {
class Job;
class Output;
}  // namespace understudy

namespace understudy::engine {

class Gpu;

/// What one worker did in one superstep, as checksums.
struct RoundTrace {
  std::uint64_t superstep = 0;
  WorkerId worker;
  bool replay = false;
  std::uint64_t collectives = 0;  ///< How many it called.
  std::uint64_t sent = 0;         ///< Its messages, aggregates and vote to halt.
  std::uint64_t recorded = 0;     ///< The results of its recorded calls; 0 if there were none.
  std::map<std::string, std::uint64_t> states;  ///< At the end of the superstep.
};

/// The attempt and superstep that output parts belong to.
struct PartOwner {
  WorkerId worker;
  Epoch epoch;
  Attempt attempt;
  std::uint64_t superstep = 0;  ///< As in the `RoundHeader`.
  bool repeats = false;         ///< The superstep's snapshot is published, so nothing is written.
};

/// Several workers may call these at once.
struct JobServices {
  /// A new instance, with its parameters and inputs set. Each input has a monitor.
  std::function<std::unique_ptr<Job>(bool for_device)> make_job;

  /// A new stream on one of the run's GPUs.
  std::function<std::shared_ptr<Gpu>(int ordinal)> open_gpu;

  /// Calls `write` with an output that goes to new files in `store.parts()`.
  std::function<WorkerOutput(const RunStore& store, const PartOwner& owner,
                             const std::function<void(Output&)>& write)>
      write_parts;

  /// If set, it is told the number of each injected fault that fires, just before it does.
  std::function<void(std::size_t fault)> on_fault;

  /// If set, it is told of every superstep, before its last round is published.
  std::function<void(const RoundTrace&)> tracer;
};

}  // namespace understudy::engine
