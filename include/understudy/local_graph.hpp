// `LocalGraph`: a worker's part of a graph, and the collectives that connect it to the other parts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "understudy/adjacency.hpp"
#include "understudy/array.hpp"
#include "understudy/detail/remote_look_up.hpp"

namespace understudy {
namespace detail {

/// For each own vertex, its ghosts on other workers.
struct GhostLists {
  struct Ghost {
    std::uint32_t worker;
    std::uint32_t place;  ///< Among that worker's ghosts of this one's vertices.
  };

  std::vector<bool> has_any;  ///< Unlike the offsets, it fits the cache.
  std::vector<std::uint64_t> offsets;
  std::vector<Ghost> ghosts;
};

template <class T>
struct Placed {
  std::uint32_t place;
  T value;
};

template <class Values>
using ElementOf = std::remove_cvref_t<decltype(std::declval<Values&>()[0])>;

}  // namespace detail

/// The adjacency lists on the host, and what moves values between vertices and their ghosts. It
/// owns nothing: take it from `GraphActor::local_graph` or a `ContractedGraph` when you need it.
///
/// A call that takes a `Step` is a collective. Values are of any trivially copyable type, and an
/// array of `values` has one for each slot: a `std::vector`, an `Array` or an `ArrayState`.
class LocalGraph : public Adjacency {
 public:
  /// How many vertices the whole graph has.
  std::size_t total_vertices() const { return cuts_.back(); }
  bool is_undirected() const { return out_.offsets == in_.offsets; }
  /// Whether it surely has no self-loops and no repeated edges.
  bool is_simple() const { return is_simple_; }
  /// How many out-edges this worker holds.
  std::size_t own_edges() const { return out_.offsets[own_.size()]; }

  int worker() const { return worker_; }
  int workers() const { return static_cast<int>(cuts_.size() - 1); }
  /// The worker that has the vertex with this index, and the slot of an own one.
  int owner(std::uint32_t index) const { return last_at_most(cuts_, index); }
  std::optional<Slot> own_slot(std::uint32_t index) const {
    const Slot slot = own_[index - cuts_[worker_]];
    return own_.contains(slot) ? std::optional(slot) : std::nullopt;
  }

  /// The slots of one worker's vertices. Unless it is this worker, they are ghosts.
  Slots slots_of(int owner) const {
    return {static_cast<Slot>(slot_starts_[owner]), slot_starts_[owner + 1] - slot_starts_[owner]};
  }
  /// The own vertices that are ghosts on `peer`, in the order of its slots for them.
  std::span<const Vertex> ghosts_on(int peer) const {
    return exports_.subspan(export_starts_[peer], export_starts_[peer + 1] - export_starts_[peer]);
  }

  /// The part of an array that belongs to the own vertices, which a `Vertex` indexes.
  template <class Values>
  auto own_part(Values& values) const {
    require_one_for_each_slot(values.size());
    return std::span(values.data() + own_[0], own_.size());
  }

  /// The same undirected graph with other weights, by the numbers of the edges.
  LocalGraph with_weights(std::span<const double> weights) const;

  /// Copies each vertex's value to its ghosts.
  template <class Values>
  void update_ghosts(Step& step, Values& values) const {
    using T = detail::ElementOf<Values>;
    const std::span<T> own = own_part(values);
    std::vector<std::vector<T>> parts(workers());
    std::vector<T*> next(workers());
    for (int peer = 0; peer < workers(); ++peer) {
      parts[peer].reserve(ghosts_on(peer).size());
      for (const Vertex vertex : ghosts_on(peer)) parts[peer].push_back(own[vertex]);
      next[peer] = values.data() + slot_starts_[peer];
    }
    step.all_to_all(parts, [&](int sender, std::span<const T> run) {
      next[sender] = std::copy(run.begin(), run.end(), next[sender]);
    });
  }

  /// The same for the `changed` vertices alone.
  template <class Values>
  void update_ghosts(Step& step, Values& values, std::span<const Slot> changed) const {
    require_one_for_each_slot(values.size());
    auto* const all = values.data();
    send_to_ghosts(
        step, changed, [&](std::size_t i) { return all[changed[i]]; },
        [&](Slot ghost, const auto& value) { all[ghost] = value; });
  }

  /// Folds each ghost's value into that of its vertex by `op(a, b)`, in the order of the workers.
  template <class Values, class Operator = CombineSum>
  void reduce_ghosts(Step& step, Values& values, const Operator& op = {}) const {
    using T = detail::ElementOf<Values>;
    const std::span<T> own = own_part(values);
    std::vector<std::vector<T>> parts(workers());
    std::vector<const Vertex*> next(workers());
    for (int peer = 0; peer < workers(); ++peer) {
      if (peer == worker_) continue;
      parts[peer].assign(values.data() + slot_starts_[peer],
                         values.data() + slot_starts_[peer + 1]);
      next[peer] = ghosts_on(peer).data();
    }
    step.all_to_all(parts, [&](int sender, std::span<const T> run) {
      for (const T& value : run) {
        T& total = own[*next[sender]++];
        total = op(total, value);
      }
    });
  }

  /// Sends `value(i)` to the ghosts of the own vertex `vertices[i]`, which may be listed more than
  /// once. Calls `take(ghost, value)` for what arrives.
  template <class Value, class Take>
  void send_to_ghosts(Step& step, std::span<const Slot> vertices, const Value& value,
                      const Take& take) const {
    using Item = detail::Placed<std::remove_cvref_t<decltype(value(0))>>;
    const detail::GhostLists& lists = ghost_lists();
    std::vector<std::vector<Item>> parts(workers());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      if (!own_.contains(vertices[i])) refuse_slot(vertices[i], "an own vertex");
      const Vertex vertex = own_.place(vertices[i]);
      if (!lists.has_any[vertex]) continue;
      for (auto at = lists.offsets[vertex]; at < lists.offsets[vertex + 1]; ++at) {
        parts[lists.ghosts[at].worker].push_back({lists.ghosts[at].place, value(i)});
      }
    }
    step.all_to_all(parts, [&](int sender, std::span<const Item> items) {
      const Slots ghosts = slots_of(sender);
      for (const Item& item : items) take(ghosts[item.place], item.value);
    });
  }

  /// Sends `value(i)` to the vertex whose ghost is `ghosts[i]`. Calls `take(vertex, value)` for
  /// what arrives. Returns the sum of every worker's `count`.
  template <class Value, class Take>
  std::uint64_t send_to_owners(Step& step, std::span<const Slot> ghosts, const Value& value,
                               const Take& take, std::uint64_t count = 0) const {
    using Item = detail::Placed<std::remove_cvref_t<decltype(value(0))>>;
    std::vector<std::vector<Item>> parts(workers());
    int peer = 0;
    Slots run;
    for (std::size_t i = 0; i < ghosts.size(); ++i) {
      if (!run.contains(ghosts[i])) {
        if (ghosts[i] >= slots_ || own_.contains(ghosts[i])) refuse_slot(ghosts[i], "a ghost");
        peer = last_at_most(slot_starts_, ghosts[i]);
        run = slots_of(peer);
        if (parts[peer].empty()) parts[peer].reserve(std::min(run.size(), ghosts.size() - i));
      }
      parts[peer].push_back({run.place(ghosts[i]), value(i)});
    }
    const auto take_items = [&](int sender, std::span<const Item> items) {
      const Vertex* const vertices = ghosts_on(sender).data();
      for (const Item& item : items) take(own_[vertices[item.place]], item.value);
    };
    return step.all_to_all(parts, take_items, count);
  }

  /// Sends `value(i)` to the vertex with the index `indices[i]`, wherever it is. Calls
  /// `take(vertex, value)` for what arrives, in the order of the senders.
  template <class Value, class Take>
  void send_by_index(Step& step, std::span<const std::uint32_t> indices, const Value& value,
                     const Take& take) const {
    using Item = detail::Placed<std::remove_cvref_t<decltype(value(0))>>;
    std::vector<std::vector<Item>> parts(workers());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const int peer = checked_owner(indices[i]);
      parts[peer].push_back({indices[i] - cuts_[peer], value(i)});
    }
    step.all_to_all(parts, [&](int /*sender*/, std::span<const Item> items) {
      for (const Item& item : items) take(own_[item.place], item.value);
    });
  }

  /// For each index, what `value(slot)` returns on the worker that has that vertex.
  template <class Value>
  [[nodiscard]] auto look_up(Step& step, std::span<const std::uint32_t> indices,
                             const Value& value) const {
    return detail::remote_look_up<std::remove_cvref_t<decltype(value(Slot{}))>>(
        step, indices,
        [this](std::uint32_t index) { return own_slot(index) ? worker_ : checked_owner(index); },
        [&](std::uint32_t index) { return value(own_[index - cuts_[worker_]]); });
  }

 private:
  friend class GraphActor;
  friend class ContractedGraph;

  template <class Number>
  static int last_at_most(std::span<const Number> starts, std::uint32_t number) {
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), number) -
                            starts.begin()) -
           1;
  }

  int checked_owner(std::uint32_t index) const {
    if (index >= total_vertices()) refuse_index(index);
    return owner(index);
  }

  const detail::GhostLists& ghost_lists() const;
  void require_one_for_each_slot(std::size_t values) const;
  [[noreturn]] static void refuse_slot(Slot slot, const char* wanted);
  [[noreturn]] void refuse_index(std::uint32_t index) const;

  int worker_ = 0;
  bool is_simple_ = false;
  std::span<const std::uint32_t> cuts_;  ///< Each worker's first index, and then the end.
  std::span<const std::uint64_t> slot_starts_;
  std::span<const std::uint64_t> export_starts_;
  std::span<const Vertex> exports_;
  detail::GhostLists* ghost_lists_ = nullptr;  ///< Filled when it is first needed.
};

/// A collective that returns the weights of the out-edges, multiplied by one power of two and
/// rounded to whole numbers, whose sum over all workers is below 2^52. Any sum of those is exact,
/// and so does not depend on the order of its terms or on the number of workers.
Array<double> whole_weights(Step& step, const LocalGraph& graph);

}  // namespace understudy
