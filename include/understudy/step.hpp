// What a job's hooks are handed: `Loading`, `Reloading` and `Step`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/detail/batch_io.hpp"
#include "understudy/storable.hpp"

namespace understudy {

class Output;

namespace detail {

struct StepAccess;

/// What a superstep tells or asks of the world outside its job.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void log(std::string line) = 0;
  /// The bytes that `call` returns, or that it returned when this superstep first ran.
  virtual std::string record(const std::function<std::string()>& call) = 0;
};

}  // namespace detail

/// One superstep of one worker.
class Step {
 public:
  /// The superstep's number, from 0.
  std::int64_t number() const { return number_; }

  /// Votes to end the run. The vote holds for this superstep only.
  void halt() { halted_ = true; }
  /// Whether this worker has done so.
  bool halted() const { return halted_; }

  /// Shows the user one line when this worker has finished the superstep. Neither a replay nor a
  /// rollback repeats it. A superstep's lines past the first 64 KiB are left out.
  void log(std::string line) { journal_->log(std::move(line)); }

  /// Calls `call()`, which reaches outside the job (a service, a clock), and returns its result, of
  /// any storable type. A replay gets that result again without the call. While the call throws
  /// TransientError it is tried again, with backoff, five times in all.
  ///
  /// The call is made again if the worker fails before the end of this superstep, or if all workers
  /// roll back. A superstep may record up to 64 KiB.
  template <class Call>
  auto record(const Call& call) {
    using Result = std::remove_cvref_t<decltype(call())>;
    const std::string bytes = journal_->record([&] {
      Writer out;
      if constexpr (std::is_void_v<Result>) {
        call();
      } else {
        out(call());
      }
      return out.take();
    });
    if constexpr (!std::is_void_v<Result>) {
      Result result{};
      Reader in(std::as_bytes(std::span(bytes)));
      in(result);
      return result;
    }
  }

  /// This worker's part of the superstep's snapshot, to be written as in `finish`. If any worker
  /// writes to it, it appears beside the output's file after the barrier, whole and once: beside
  /// field.npy, that of superstep 40 is field.000040.npy.
  Output& snapshot() const { return *snapshot_; }

 private:
  friend struct detail::StepAccess;

  Step(std::int64_t number, detail::BatchIo& batch_io, detail::Journal& journal, Output& snapshot)
      : number_(number), batch_io_(&batch_io), journal_(&journal), snapshot_(&snapshot) {}

  std::int64_t number_;
  detail::BatchIo* batch_io_;
  detail::Journal* journal_;
  Output* snapshot_;
  bool halted_ = false;
};

namespace detail {

struct StepAccess {
  static Step make(std::int64_t number, BatchIo& batch_io, Journal& journal, Output& snapshot) {
    return {number, batch_io, journal, snapshot};
  }
  /// The raw batches under a job's channels.
  static BatchIo& batch_io(const Step& step) { return *step.batch_io_; }
};

}  // namespace detail

/// The loading phase of one worker. Workers may trade bytes in rounds, which are not logged: a
/// crash while they do starts the loading again.
class Loading {
 public:
  /// The most bytes that one batch holds.
  static constexpr std::size_t kMaxBatchBytes = detail::BatchIo::kMaxBatchBytes;
  /// As a receiver: every worker, the sender included.
  static constexpr int kEveryone = detail::BatchIo::kEveryone;

  virtual ~Loading() = default;

  /// Room for a batch to worker `to`, aligned to 64 bytes. It leaves at the next `exchange`.
  virtual std::span<std::byte> send(int to, std::size_t bytes) = 0;

  /// Waits until every worker has called it, and returns what they sent to this one: by sender,
  /// then in the order of sending, each with its `sender` and its `bytes`. Those are valid until
  /// the next call or the end of `load`. Every worker must call it equally often. Let any
  /// exception that it throws pass.
  virtual std::span<const ReceivedBatch> exchange() = 0;

  /// Stores what `Job::reload` will need beside the input. Call it at most once.
  virtual void keep(std::span<const std::byte> bytes) = 0;

  /// Shows the user one line, once however often the loading is repeated.
  virtual void note(std::string line) = 0;
};

/// The loading of one worker on its own. See `Job::reload`.
class Reloading {
 public:
  virtual ~Reloading() = default;

  /// What `worker` passed to `Loading::keep`. Let any exception that it throws pass.
  virtual std::vector<std::byte> kept(int worker) = 0;
};

}  // namespace understudy
