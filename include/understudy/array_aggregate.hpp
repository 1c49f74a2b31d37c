// Aggregates over arrays, element by element: an all-reduce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/aggregate.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/step.hpp"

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
    added_outside_ = added_outside_ || (batch_io_ == nullptr && !values.empty());
    if (batch_io_ == nullptr) return;
    if (size_ == 0) return draft_copy(values);
    if (size_ != values.size()) refuse();
    for (const T* next = values.data(); const std::span<T> piece : own_) {
      fold(piece, piece.data(), std::exchange(next, next + piece.size()));
    }
  }

  /// The array over all that was added in the last superstep; empty if nothing was.
  std::span<const T> operator*() const { return total_; }

 private:
  static constexpr std::size_t kLeastSliceBytes = std::size_t{64} << 10U;
  static constexpr int kMostDirectWorkers = 8;
  static constexpr std::size_t kPiece = BatchIo::kMaxBatchBytes / sizeof(T);

  TypeTag stored_type() const override { return tagged<T, Fold>("array_aggregate"); }

  // A slice would be lost with its worker, so a job that may lose some never uses slices.
  bool is_sliced(std::size_t size) const {
    if (size == 0 || job().workers() <= 2 || job().tolerates_lost_workers()) return false;
    return job().workers() > kMostDirectWorkers || size * sizeof(T) > kLeastSliceBytes;
  }

  void before_superstep(Step& step) override { batch_io_ = &StepAccess::batch_io(step); }

  static std::span<T> values_of(BatchIo::Draft draft) {
    return {reinterpret_cast<T*>(draft.bytes.data()), draft.bytes.size() / sizeof(T)};
  }

  // The worker's own array is kept in the batches that carry it.
  void draft_copy(std::span<const T> values) {
    size_ = values.size();
    const bool sliced = is_sliced(size_);
    const std::size_t slice = sliced ? std::max(kLeastSliceBytes / sizeof(T),
                                                (size_ + job().workers() - 1) / job().workers())
                                     : size_;
    for (std::size_t done = 0; done < size_; done += own_.back().size()) {
      const int to = sliced ? static_cast<int>(done / slice) : BatchIo::kEveryone;
      const std::size_t size = std::min({kPiece, slice - done % slice, size_ - done});
      own_.push_back(values_of(
          batch_io_->draft_copy(channel(), to, std::as_bytes(values.subspan(done, size)))));
    }
  }

  bool scatters() const override { return is_sliced(size_); }

  // An empty first batch tells slices, which are to be joined, from whole arrays, which are to be
  // folded.
  void send(BatchIo& batch_io, bool relayed) override {
    if (relayed && scatters()) {
      const auto draft = [&](std::size_t size) {
        return values_of(batch_io.draft(channel(), BatchIo::kEveryone, size * sizeof(T)));
      };
      if (job().worker() == 0) draft(0);
      fold_all(batch_io.received(channel()), draft);
    } else if (relayed && !batch_io.received(channel()).empty()) {
      refuse();
    }
    own_.clear();
    size_ = 0;
    batch_io_ = nullptr;
  }

  void receive(const BatchIo& batch_io) override {
    require_nothing_added(!added_outside_);
    const std::span<const ReceivedBatch> batches = batch_io.received(channel());
    std::size_t done = 0;
    // Shrinking the total first would mean filling it with zeros again.
    const auto next_piece = [&](std::size_t size) {
      total_.resize(std::max(total_.size(), done + size));
      return std::span(total_).subspan(std::exchange(done, done + size), size);
    };
    if (batches.empty() || !batches.front().bytes.empty()) {
      fold_all(batches, next_piece);
    } else {
      for (const ReceivedBatch& batch : batches) {
        std::ranges::copy(values_of(batch), next_piece(values_of(batch).size()).begin());
      }
    }
    total_.resize(done);
  }

  // Arrays of one length are cut alike, so each piece is folded whole while it is in the cache.
  template <class NextPiece>
  void fold_all(std::span<const ReceivedBatch> batches, const NextPiece& next_piece) const {
    if (batches.empty()) return;
    const std::size_t each = std::ranges::count(batches, batches[0].sender, &ReceivedBatch::sender);
    const bool from_all = batches.size() == each * job().workers();
    if (batches.size() % each != 0 || !(from_all || job().tolerates_lost_workers())) refuse();
    for (std::size_t piece = 0; piece < each; ++piece) {
      const std::span<const T> first = values_of(batches[piece]);
      const std::span<T> total = next_piece(first.size());
      if (batches.size() == each) std::ranges::copy(first, total.begin());
      const T* so_far = first.data();
      for (std::size_t at = each + piece; at < batches.size(); at += each) {
        const bool begins = batches[at].sender != batches[at - 1].sender;
        if (begins != (piece == 0) || values_of(batches[at]).size() != first.size()) refuse();
        fold(total, std::exchange(so_far, total.data()), values_of(batches[at]).data());
      }
    }
  }

  static std::span<const T> values_of(const ReceivedBatch& batch) {
    return {reinterpret_cast<const T*>(batch.bytes.data()), batch.bytes.size() / sizeof(T)};
  }

  static void fold(std::span<T> total, const T* a, const T* b) {
    const auto combine = [](T x, T y) { return Fold::combine(x, y); };
    Reduction::combine(combine, total.data(), a, b, total.size());
  }

  [[noreturn]] void refuse() const {
    throw FatalError("every worker must add to '" + name() +
                     "' in the same supersteps, and arrays of the same length");
  }

  BatchIo* batch_io_ = nullptr;  ///< Set during a superstep.
  std::vector<std::span<T>> own_;
  std::size_t size_ = 0;
  bool added_outside_ = false;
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
