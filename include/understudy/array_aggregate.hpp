// Aggregates over arrays, element by element: an all-reduce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "understudy/aggregate.hpp"
#include "understudy/detail/channel.hpp"

namespace understudy {
namespace detail {

// The arrays pass between the workers, never through the root. Where little is to be sent, each
// worker sends its array to all. Otherwise some workers each fold one slice, in an extra round, and
// send that to all. Either way an element is folded in the order of the workers.
template <class T, class Fold>
class ArrayAggregate final : public Collective {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, long double> &&
                    !std::is_same_v<T, bool>,
                "an array aggregate holds integers, floats or doubles");

 public:
  using Collective::Collective;

  /// Adds to the array that every worker reads in the next superstep. If one worker calls it in a
  /// superstep then all must, with the same length; one with nothing to add passes the identity.
  void add(std::span<const T> values) {
    if (own_.empty()) {
      own_.assign(values.begin(), values.end());
    } else if (own_.size() == values.size()) {
      fold(own_.data(), values);
    } else {
      refuse();
    }
  }

  /// The array over all that was added in the last superstep; empty if nothing was.
  std::span<const T> operator*() const { return total_; }

 private:
  static constexpr std::size_t kLeastSliceBytes = std::size_t{64} << 10U;
  static constexpr int kMostDirectWorkers = 8;

  TypeTag stored_type() const override { return tagged<T, Fold>("array_aggregate"); }

  // A slice would be lost with its worker, so a job that may lose some never uses slices.
  bool is_sliced(std::size_t size) const {
    if (size == 0 || job().workers() <= 2 || job().tolerates_lost_workers()) return false;
    return job().workers() > kMostDirectWorkers || size * sizeof(T) > kLeastSliceBytes;
  }

  bool scatter(BatchIo& batch_io) override {
    if (!is_sliced(own_.size())) return false;
    const std::size_t size = std::max(kLeastSliceBytes / sizeof(T),
                                      (own_.size() + job().workers() - 1) / job().workers());
    for (std::size_t begin = 0; begin < own_.size(); begin += size) {
      const auto slice = std::span(own_).subspan(begin, std::min(size, own_.size() - begin));
      send_bytes(batch_io, static_cast<int>(begin / size), std::as_bytes(slice));
    }
    return true;
  }

  // An empty first batch tells slices, which are to be joined, from whole arrays, which are to be
  // folded.
  void send(BatchIo& batch_io, bool relayed) override {
    const bool sliced =
        relayed && (is_sliced(own_.size()) || !batch_io.received(channel()).empty());
    if (sliced) fold_all(batch_io.received(channel()), own_);
    if (sliced && job().worker() == 0) batch_io.draft(channel(), BatchIo::kEveryone, 0);
    send_bytes(batch_io, BatchIo::kEveryone, std::as_bytes(std::span(own_)));
    own_.clear();
  }

  void receive(const BatchIo& batch_io) override {
    const std::span<const ReceivedBatch> batches = batch_io.received(channel());
    require_nothing_added(own_.empty());
    if (batches.empty() || !batches.front().bytes.empty()) {
      fold_all(batches, total_);
      return;
    }
    total_.clear();
    for (const ReceivedBatch& batch : batches) {
      total_.insert(total_.end(), values_of(batch).begin(), values_of(batch).end());
    }
  }

  void fold_all(std::span<const ReceivedBatch> batches, std::vector<T>& total) const {
    total.clear();
    if (batches.empty()) return;
    const std::size_t each = std::ranges::count(batches, batches[0].sender, &ReceivedBatch::sender);
    const bool from_all = batches.size() == each * job().workers();
    if (batches.size() % each != 0 || !(from_all || job().tolerates_lost_workers())) refuse();
    // Arrays of one length are cut alike, so each piece is folded whole while it is in the cache.
    for (std::size_t piece = 0; piece < each; ++piece) {
      const std::span<const T> first = values_of(batches[piece]);
      total.insert(total.end(), first.begin(), first.end());
      for (std::size_t at = each + piece; at < batches.size(); at += each) {
        const bool begins = batches[at].sender != batches[at - 1].sender;
        if (begins != (piece == 0) || values_of(batches[at]).size() != first.size()) refuse();
        fold(total.data() + total.size() - first.size(), values_of(batches[at]));
      }
    }
  }

  static std::span<const T> values_of(const ReceivedBatch& batch) {
    return {reinterpret_cast<const T*>(batch.bytes.data()), batch.bytes.size() / sizeof(T)};
  }

  static void fold(T* total, std::span<const T> values) {
    for (std::size_t i = 0; i < values.size(); ++i) total[i] = Fold::combine(total[i], values[i]);
  }

  [[noreturn]] void refuse() const {
    throw FatalError("every worker must add to '" + name() +
                     "' in the same supersteps, and arrays of the same length");
  }

  std::vector<T> own_;
  std::vector<T> total_;
};

}  // namespace detail

/// The sum, the least or the greatest of arrays of any length, element by element. It can be read
/// in the next superstep or in `finish`, and it does not keep the run going. `add` takes and `*`
/// gives a `std::span<const T>`, which is empty if nothing was added. If one worker adds in a
/// superstep then all must, with one length.
///
///     ArraySum<double> gradient{this, "gradient"};   // gradient.add(mine) now, *gradient next
template <class T>
using ArraySum = detail::ArrayAggregate<T, detail::Plus<T>>;
template <class T>
using ArrayMin = detail::ArrayAggregate<T, detail::Least<T>>;
template <class T>
using ArrayMax = detail::ArrayAggregate<T, detail::Greatest<T>>;

}  // namespace understudy
