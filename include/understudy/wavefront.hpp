// `Wavefront`: a frontier of values of any type, which advances within a superstep.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "understudy/host_loops.hpp"
#include "understudy/local_graph.hpp"

namespace understudy {

/// A value for each vertex, into which offers are folded by `Combine`. A vertex whose value an
/// offer has changed joins the next front. The job decides what the vertices of a front offer, and
/// to whom:
///
///     Wavefront<Path> best(graph, kNoPath);
///     if (has_source) best.offer(source, {0, -1});
///     best.settle_in_order(step, graph, [&](Slot v) {
///       const Edges out = graph.out(v);
///       for (std::size_t e = 0; e < out.size(); ++e)
///         best.offer(out[e], {best[v].length + out.weight(e), graph.id(v)});
///     });
///
/// `T` is trivially copyable and has `==`. `Combine` is a type like those in combiners.hpp:
/// associative, commutative and without state. Offers to a ghost are combined before they are sent.
/// A call that takes a `Step` is a collective, and must get the graph that the constructor got.
///
/// It runs on the host. It is storable, so a `State` can keep it between supersteps.
template <class T, class Combine = CombineMin>
class Wavefront {
 public:
  Wavefront() = default;
  /// Every value starts as `identity`, which changes no value that it is combined with.
  Wavefront(const LocalGraph& graph, const T& identity)
      : own_(graph.own()), identity_(identity), values_(graph.slots()), waiting_(graph.slots()) {
    clear();
  }

  /// The value of an own vertex.
  const T& operator[](Slot slot) const { return values_[slot]; }

  /// Folds `value` into that of an own vertex or a ghost. Call it from the job's thread.
  void offer(Slot slot, const T& value) {
    const T combined = Combine{}(values_[slot], value);
    if (combined == values_[slot]) return;
    values_[slot] = combined;
    wake(slot);
  }

  /// Puts a vertex into the next front, though its value has not changed.
  void wake(Slot slot) {
    if (std::exchange(waiting_[slot], Flag::kYes) == Flag::kYes) return;
    (own_.contains(slot) ? next_ : ghosts_).push_back(slot);
  }

  /// Sets every value to the identity, and empties the fronts.
  void clear() {
    std::fill(values_.begin(), values_.end(), identity_);
    std::fill(waiting_.begin(), waiting_.end(), Flag::kNo);
    for (std::vector<Slot>* slots : {&front_, &next_, &ghosts_}) slots->clear();
  }

  /// One hop: delivers the offers, and makes the vertices that have changed the `front()`. Returns
  /// false on all workers if there was no offer anywhere that could change a value.
  bool advance(Step& step, const LocalGraph& graph) {
    const bool more = deliver(step, graph, 0);
    take_next();
    for (const Slot slot : front_) waiting_[slot] = Flag::kNo;
    return more;
  }

  /// This worker's vertices that the last `advance` found changed.
  std::span<const Slot> front() const { return front_; }

  /// For a wide front, in place of offers along its out-edges: each own vertex for which
  /// `wanted(slot)` holds is offered `along(value, weight)` for each in-edge from the front, in the
  /// order of the edges. Both functions are called on all threads.
  template <class Wanted, class Along>
  void pull(Step& step, const LocalGraph& graph, const Wanted& wanted, const Along& along) {
    std::vector<T> shown(values_.size());
    std::vector<Flag> in_front(values_.size());
    const auto show = [&](Slot slot, const T& value) {
      shown[slot] = value;
      in_front[slot] = Flag::kYes;
    };
    for (const Slot slot : front_) show(slot, values_[slot]);
    graph.send_to_ghosts(
        step, front_, [&](std::size_t i) { return values_[front_[i]]; }, show);
    std::vector<T> offers(own_.size(), identity_);
    for_each_range(own_.size(), kPullGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        if (!wanted(own_[at])) continue;
        const Edges in = graph.in(own_[at]);
        T total = identity_;
        for (std::size_t e = 0; e < in.size(); ++e) {
          if (in_front[in[e]] == Flag::kNo) continue;
          total = Combine{}(total, along(shown[in[e]], in.weight(e)));
        }
        offers[at] = total;
      }
    });
    for (std::size_t at = 0; at < offers.size(); ++at) offer(own_[at], offers[at]);
  }

  /// Calls `visit(slot)` for each own vertex that has changed, until none has on any worker. A
  /// worker takes many hops between two exchanges if few of them reach ghosts. So the order of the
  /// visits depends on the number of workers, and the job's result should not depend on that order.
  template <class Visit>
  void settle(Step& step, const LocalGraph& graph, const Visit& visit) {
    while (deliver(step, graph, 0)) {
      while (!next_.empty() && ghosts_.size() < enough_ghosts()) {
        take_next();
        for (std::size_t i = 0; i < front_.size(); ++i) {
          graph.prefetch_out(front_, i);
          waiting_[front_[i]] = Flag::kNo;
          visit(front_[i]);
        }
      }
    }
    front_.clear();
  }

  /// The same, but each worker visits its least value by `less` first, as Dijkstra's algorithm
  /// does.
  template <class Visit, class Less = std::less<T>>
  void settle_in_order(Step& step, const LocalGraph& graph, const Visit& visit,
                       const Less& less = {}) {
    using Entry = detail::Placed<T>;
    const auto later = [&](const Entry& a, const Entry& b) { return less(b.value, a.value); };
    std::vector<Entry> heap;
    while (deliver(step, graph, heap.size())) {
      while (ghosts_.size() < enough_ghosts()) {
        for (const Slot slot : next_) {
          waiting_[slot] = Flag::kNo;
          heap.push_back({slot, values_[slot]});
          std::push_heap(heap.begin(), heap.end(), later);
        }
        next_.clear();
        if (heap.empty()) break;
        std::pop_heap(heap.begin(), heap.end(), later);
        const Entry least = heap.back();
        heap.pop_back();
        // If the value has changed since, the heap has a newer entry.
        if (least.value == values_[least.place]) visit(least.place);
      }
    }
    front_.clear();
  }

  friend void save(Writer& out, const Wavefront& self) { members(out, self); }
  friend void load(Reader& in, Wavefront& self) { members(in, self); }

 private:
  // Unlike a store to a char, one to a Flag cannot change the vectors' pointers.
  enum class Flag : std::uint8_t { kNo, kYes };

  static constexpr std::size_t kPullGrain = 1024;

  template <class Archive, class Self>
  static void members(Archive& archive, Self& self) {
    archive(self.own_, self.identity_, self.values_, self.waiting_, self.front_, self.next_,
            self.ghosts_);
  }

  // Offers to ghosts measure how much of this worker's work the others may yet undo.
  std::size_t enough_ghosts() const { return 2048 + (values_.size() - own_.size()) / 16; }

  void take_next() {
    front_.clear();
    front_.swap(next_);
  }

  // Returns whether any worker has work left.
  bool deliver(Step& step, const LocalGraph& graph, std::size_t queued) {
    if (graph.slots() != values_.size()) throw FatalError("a Wavefront was made for another graph");
    const auto take_from_ghost = [&](std::size_t i) {
      const T value = values_[ghosts_[i]];
      // An offer that does no harm if it is sent twice stays, and filters out worse ones.
      if (!(Combine{}(value, value) == value)) values_[ghosts_[i]] = identity_;
      waiting_[ghosts_[i]] = Flag::kNo;
      return value;
    };
    const std::uint64_t work = graph.send_to_owners(
        step, ghosts_, take_from_ghost, [&](Slot slot, const T& value) { offer(slot, value); },
        queued + next_.size() + ghosts_.size());
    ghosts_.clear();
    return work != 0;
  }

  Slots own_;
  T identity_{};
  std::vector<T> values_;
  std::vector<Flag> waiting_;  ///< Whether a slot is in `next_` or `ghosts_`.
  std::vector<Slot> front_;
  std::vector<Slot> next_;
  std::vector<Slot> ghosts_;  ///< Those with an offer to send.
};

}  // namespace understudy
