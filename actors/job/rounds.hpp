// How a job instance reaches the other workers: in a run, or in a replay from stored logs.
#pragma once

#include "actors/job/round_journal.hpp"
#include "actors/protocol/barrier.hpp"
#include "actors/protocol/log_writer.hpp"

namespace understudy::engine {

/// Only the job's thread may call it.
class Rounds {
 public:
  virtual ~Rounds() = default;

  /// Each room is passed on in a `Share`, or given to `LogWriter::discard`.
  virtual Room allocate(std::size_t bytes, bool transient) = 0;
  virtual void shrink(Room& room, std::size_t bytes) = 0;

  /// The job has called a collective, which takes one round or more.
  virtual void begin_collective() = 0;

  /// Ends the round, and waits for the records of the other workers. It throws to unwind the job if
  /// this attempt is not to continue.
  virtual Gathered& pass(const Share& share) = 0;

  virtual RoundJournal& journal() = 0;
};

}  // namespace understudy::engine
