// What a job's hooks are handed: `Loading`, `Reloading` and `Step`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/detail/batch_io.hpp"
#include "understudy/detail/communicator.hpp"
#include "understudy/storable.hpp"
#include "understudy/view.hpp"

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
///
/// Its collectives block until the other workers have made the same call. Every worker must make
/// the same calls in the same order, on the job's own thread and outside kernels. Let any exception
/// that they throw pass.
class Step {
 public:
  /// Operators for `all_reduce`.
  static constexpr CombineSum kSum{};
  static constexpr CombineMin kMin{};
  static constexpr CombineMax kMax{};

  /// The superstep's number, from 0.
  std::int64_t number() const { return number_; }

  /// Votes to end the run. The vote holds for this superstep only.
  void halt() { halted_ = true; }
  /// Whether this worker has done so.
  bool halted() const { return halted_; }

  /// Shows the user one line at the next collective, or at the end of the superstep. Neither a
  /// replay nor a rollback repeats it. Lines past the first 64 KiB in between are left out.
  void log(std::string line) { journal_->log(std::move(line)); }

  /// Calls `call()`, which reaches outside the job (a service, a clock), and returns its result, of
  /// any storable type. A replay gets that result again without the call. While the call throws
  /// TransientError it is tried again, with backoff, five times in all.
  ///
  /// The call is made again if the worker fails before its next collective or the end of this
  /// superstep, or if all workers roll back. It may record up to 64 KiB in between.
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

  /// The sum of every worker's `value`, or their fold by `op(a, b)`. It is folded in the order of
  /// the workers, so all get the same bits.
  template <class T, class Operator = CombineSum>
  [[nodiscard]] T all_reduce(T value, const Operator& op = {}) {
    all_reduce(std::span<T, 1>(&value, 1), op);
    return value;
  }

  /// The same for each element of an array, in place.
  template <class T, std::size_t Extent, class Operator = CombineSum>
  void all_reduce(std::span<T, Extent> values, const Operator& op = {}) {
    static_assert(detail::Plain<T> && !std::is_const_v<T> && alignof(T) <= 64,
                  "all_reduce needs trivially copyable values that it may change: for a container, "
                  "pass std::span(container)");
    static_assert(sizeof(T) <= detail::BatchIo::kMaxBatchBytes, "a value is at most 1 MiB");
    for (T& value : values) detail::clear_padding(value);
    detail::Call call = detail::call_with<T>(detail::Call::Kind::kAllReduce, values.size());
    call.op = detail::code_of<Operator>();
    const auto combine = [&op](const T& a, const T& b) { return static_cast<T>(op(a, b)); };
    communicator_->all_reduce(call, std::as_writable_bytes(values),
                              detail::Reduction::of<T>(combine));
  }

  /// The same for an array that may be on a GPU.
  template <class T, class Operator = CombineSum>
  void all_reduce(View<T> values, const Operator& op = {}) {
    on_host(values, [&](std::span<T> copy) { all_reduce(copy, op); });
  }

  /// Every worker's `value`, of any storable type, in the order of the workers.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) {
    std::vector<T> all;
    gather(detail::call_with<T>(detail::Call::Kind::kAllGather), &value,
           [&](T received) { all.push_back(std::move(received)); });
    return all;
  }

  /// Every worker's array, of any length, joined in the order of the workers.
  template <class T, std::size_t Extent>
  [[nodiscard]] std::vector<std::remove_const_t<T>> all_gather(std::span<T, Extent> values) {
    using Values = std::vector<std::remove_const_t<T>>;
    const Values own(values.begin(), values.end());
    Values all;
    gather(
        detail::call_with<T>(detail::Call::Kind::kAllGather, 1), &own,
        [&](const Values& received) { all.insert(all.end(), received.begin(), received.end()); });
    return all;
  }

  template <class T>
  [[nodiscard]] std::vector<std::remove_const_t<T>> all_gather(View<T> values) {
    const auto copy = values.get();
    return all_gather(std::span(copy));
  }

  /// The `value` of worker `from`, of any storable type. The other workers' values are ignored.
  template <class T>
  [[nodiscard]] T broadcast(const T& value, int from) {
    T result{};
    gather(detail::call_with<T>(detail::Call::Kind::kBroadcast, from),
           from == worker_ ? &value : nullptr, [&](T received) { result = std::move(received); });
    return result;
  }

  /// Copies the array of worker `from` into the others', which must be of the same length.
  template <class T, std::size_t Extent>
  void broadcast(std::span<T, Extent> values, int from) {
    static_assert(detail::Plain<T> && !std::is_const_v<T>,
                  "a broadcast in place needs trivially copyable values that it may change");
    for (T& value : values) detail::clear_padding(value);
    detail::Call call = detail::call_with<T>(detail::Call::Kind::kBroadcast, from);
    call.op = detail::Call::Operator::kOwn;  // So that it matches no broadcast of a single value.
    communicator_->broadcast(call, std::as_writable_bytes(values));
  }

  template <class T>
  void broadcast(View<T> values, int from) {
    on_host(values, [&](std::span<T> copy) { broadcast(copy, from); });
  }

  /// Sends `parts[w]` to worker w, and returns what each worker has sent to this one. The parts may
  /// have any lengths.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> all_to_all(std::vector<std::vector<T>> parts) {
    std::vector<std::vector<T>> received(parts.size());
    all_to_all(parts, [&](int sender, std::span<const T> values) {
      received[sender].insert(received[sender].end(), values.begin(), values.end());
    });
    return received;
  }

  /// The same with no copy at the receiver. It empties the parts, and passes what arrives to
  /// `take(sender, std::span<const T>)` in the order of the senders, in any number of runs. `take`
  /// may not call a collective. Returns the sum of every worker's `count`, which saves a loop the
  /// `all_reduce` that would tell it when to stop.
  template <class T, class Take>
  std::uint64_t all_to_all(std::vector<std::vector<T>>& parts, const Take& take,
                           std::uint64_t count = 0) {
    static_assert(detail::Plain<T> && alignof(T) <= 64 && !std::is_same_v<T, bool>,
                  "all_to_all needs trivially copyable values, and std::uint8_t in place of bool");
    static_assert(sizeof(T) <= detail::BatchIo::kMaxBatchBytes, "a value is at most 1 MiB");
    std::vector<std::span<const std::byte>> bytes;
    bytes.reserve(parts.size());
    for (std::vector<T>& part : parts) {
      for (T& value : part) detail::clear_padding(value);
      bytes.push_back(std::as_bytes(std::span(part)));
    }
    count = communicator_->all_to_all(
        detail::call_with<T>(detail::Call::Kind::kAllToAll), bytes, count,
        [&](int sender, std::span<const std::byte> run) {
          take(sender, std::span(reinterpret_cast<const T*>(run.data()), run.size() / sizeof(T)));
        });
    for (std::vector<T>& part : parts) part.clear();
    return count;
  }

  /// Delivers what `send` and `send_to_all` were given since the last `sync`, or since the start of
  /// the superstep. `inbox()` then holds that and nothing else.
  void sync() { communicator_->sync(std::nullopt); }

  /// The same among `peers`, to which alone messages may have been sent. It seldom waits for any
  /// other worker. Every worker calls it, with peers of its own, and peers must name each other.
  void sync(std::span<const int> peers) { communicator_->sync(peers); }
  void sync(std::initializer_list<int> peers) { sync(std::span(peers)); }

 private:
  friend struct detail::StepAccess;

  Step(std::int64_t number, int worker, int workers, detail::BatchIo& batch_io,
       detail::Journal& journal, detail::Communicator* communicator, Output& snapshot)
      : number_(number),
        worker_(worker),
        workers_(workers),
        batch_io_(&batch_io),
        journal_(&journal),
        communicator_(communicator),
        snapshot_(&snapshot) {}

  template <class T, class Take>
  void gather(const detail::Call& call, const T* own, const Take& take) {
    Writer out;
    if (own != nullptr) out(*own);
    const std::string sent = out.take();
    communicator_->gather(call, std::as_bytes(std::span(sent)),
                          [&](int /*sender*/, std::span<const std::byte> bytes) {
                            T value{};
                            Reader in(bytes);
                            in(value);
                            take(std::move(value));
                          });
  }

  template <class T, class Change>
  static void on_host(View<T> values, const Change& change) {
    if (detail::current_device == nullptr) return change(std::span(values.data(), values.size()));
    std::vector<T> copy = values.get();
    change(std::span(copy));
    values.set(copy);
  }

  std::int64_t number_;
  int worker_;
  int workers_;
  detail::BatchIo* batch_io_;
  detail::Journal* journal_;
  detail::Communicator* communicator_;
  Output* snapshot_;
  bool halted_ = false;
};

namespace detail {

struct StepAccess {
  static Step make(std::int64_t number, int worker, int workers, BatchIo& batch_io,
                   Journal& journal, Communicator* communicator, Output& snapshot) {
    return {number, worker, workers, batch_io, journal, communicator, snapshot};
  }

  static int worker(const Step& step) { return step.worker_; }
  static int workers(const Step& step) { return step.workers_; }
  static Communicator& communicator(const Step& step) { return *step.communicator_; }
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

  /// Every worker's `value`, of any storable type and size, in the order of the workers. It calls
  /// `exchange` once.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) {
    Writer out;
    out(true, value);  // The marker gives even an empty value a byte.
    const std::string own = out.take();
    for (std::size_t done = 0; done < own.size(); done += kMaxBatchBytes) {
      const std::span<std::byte> room =
          send(kEveryone, std::min(kMaxBatchBytes, own.size() - done));
      std::memcpy(room.data(), own.data() + done, room.size());
    }
    std::vector<std::byte> bytes;
    for (const ReceivedBatch& batch : exchange()) {
      bytes.insert(bytes.end(), batch.bytes.begin(), batch.bytes.end());
    }
    std::vector<T> all;
    for (Reader in(bytes); !in.at_end();) {
      bool marker = false;
      T received{};
      in(marker, received);
      all.push_back(std::move(received));
    }
    return all;
  }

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
