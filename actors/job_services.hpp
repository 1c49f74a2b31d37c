// What a worker needs from the layer that knows jobs, inputs and outputs by name.
#pragma once

#include <functional>
#include <memory>

#include "messages/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy {
class Job;
class Output;
}  // namespace understudy

namespace understudy::engine {

/// Several workers may call these at once.
struct JobServices {
  /// A new instance, with its parameters and inputs set. Throws InputError if an input has changed
  /// since the run began.
  std::function<std::unique_ptr<Job>()> make_job;

  /// Calls `finish` with an output that goes to a new file in `store.parts()`.
  std::function<Part(const RunStore& store, WorkerId worker, Epoch epoch, Attempt attempt,
                     const std::function<void(Output&)>& finish)>
      write_part;
};

}  // namespace understudy::engine
