// `Adjacency`: a worker's adjacency lists, as kernels and hooks read them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "understudy/detail/edge_rows.hpp"

namespace understudy {

/// The number of a vertex among those that this worker knows: its own, and the ghosts, which are
/// the other workers' vertices at the ends of its edges. Slots count from 0, in the order of the
/// ids.
using Slot = std::uint32_t;

/// Consecutive slots, as a range.
class Slots {
 public:
  struct Iterator {
    UNDERSTUDY_HOST_DEVICE Slot operator*() const { return slot; }
    UNDERSTUDY_HOST_DEVICE void operator++() { ++slot; }
    UNDERSTUDY_HOST_DEVICE bool operator!=(Iterator other) const { return slot != other.slot; }
    Slot slot;
  };

  Slots() = default;
  UNDERSTUDY_HOST_DEVICE Slots(Slot first, std::size_t size)
      : first_(first), size_(static_cast<Slot>(size)) {}

  UNDERSTUDY_HOST_DEVICE std::size_t size() const { return size_; }
  UNDERSTUDY_HOST_DEVICE Slot operator[](std::size_t i) const {
    return first_ + static_cast<Slot>(i);
  }
  UNDERSTUDY_HOST_DEVICE bool contains(Slot slot) const { return slot - first_ < size_; }
  /// The inverse of `[]`. For the own slots, this is the `Vertex`.
  UNDERSTUDY_HOST_DEVICE Vertex place(Slot slot) const { return slot - first_; }
  UNDERSTUDY_HOST_DEVICE Iterator begin() const { return {first_}; }
  UNDERSTUDY_HOST_DEVICE Iterator end() const { return {first_ + size_}; }

 private:
  Slot first_ = 0;
  Slot size_ = 0;
};

/// The edges that enter or leave one vertex, as a range of the slots at their other ends.
class Edges {
 public:
  UNDERSTUDY_HOST_DEVICE Edges(const detail::EdgeRows& rows, Vertex vertex)
      : rows_(rows),
        first_(rows.offsets[vertex]),
        size_(rows.offsets[vertex + 1] - rows.offsets[vertex]) {}

  UNDERSTUDY_HOST_DEVICE std::size_t size() const { return size_; }
  UNDERSTUDY_HOST_DEVICE Slot operator[](std::size_t edge) const { return begin()[edge]; }
  UNDERSTUDY_HOST_DEVICE const Slot* begin() const { return rows_.ends + first_; }
  UNDERSTUDY_HOST_DEVICE const Slot* end() const { return begin() + size_; }
  /// 1 if the graph has no weights.
  UNDERSTUDY_HOST_DEVICE double weight(std::size_t edge) const {
    return rows_.weights[first_ + edge];
  }
  /// The edge's number among this worker's edges of the same direction, which indexes an
  /// `EdgeColumn` or an array of the job's own.
  UNDERSTUDY_HOST_DEVICE std::uint64_t number(std::size_t edge) const { return first_ + edge; }

 private:
  detail::EdgeRows rows_;
  std::uint64_t first_;
  std::size_t size_;
};

/// It owns nothing, and a kernel captures it by value. In an undirected graph each edge is among
/// the in-edges and the out-edges of both its ends, and a self-loop is listed once.
class Adjacency {
 public:
  /// The slots of this worker's vertices. `own()[v]` is that of the `Vertex` v.
  UNDERSTUDY_HOST_DEVICE Slots own() const { return own_; }
  /// How many slots there are, which is the length of an array with values for the ghosts too.
  UNDERSTUDY_HOST_DEVICE std::size_t slots() const { return slots_; }

  /// The edges of an own vertex. The job's `needs()` must ask for those that it reads.
  UNDERSTUDY_HOST_DEVICE Edges out(Slot slot) const { return {out_, own_.place(slot)}; }
  UNDERSTUDY_HOST_DEVICE Edges in(Slot slot) const {
#ifndef __CUDA_ARCH__
    if (in_.offsets == nullptr) refuse_in_edges();
#endif
    return {in_, own_.place(slot)};
  }

  /// For a loop over `vertices` that has come to `vertices[at]`: starts to fetch into the CPU's
  /// cache the out-edges or in-edges that it will soon read.
  template <class Vertices>
  [[gnu::always_inline]] UNDERSTUDY_HOST_DEVICE void prefetch_out(const Vertices& vertices,
                                                                  std::size_t at) const {
    prefetch(out_, vertices, at);
  }
  template <class Vertices>
  [[gnu::always_inline]] UNDERSTUDY_HOST_DEVICE void prefetch_in(const Vertices& vertices,
                                                                 std::size_t at) const {
    if (in_.offsets != nullptr) prefetch(in_, vertices, at);
  }

  /// A vertex's place in the whole graph, from 0, in the order of the ids. It is the same on every
  /// worker and for any number of workers, so it can serve as a label.
  UNDERSTUDY_HOST_DEVICE std::uint32_t index(Slot slot) const { return indices_[slot]; }
  /// Its id in the input, if the job needs out-edges. In a contracted graph, that is its index.
  UNDERSTUDY_HOST_DEVICE std::int64_t id(Slot slot) const {
#ifndef __CUDA_ARCH__
    if (ids_ == nullptr && !is_contracted_) refuse_ids();
#endif
    return ids_ != nullptr ? ids_[slot] : indices_[slot];
  }

 protected:
  friend class GraphActor;
  friend class ContractedGraph;

  template <class Vertices>
  [[gnu::always_inline]] UNDERSTUDY_HOST_DEVICE void prefetch(
      [[maybe_unused]] const detail::EdgeRows& rows, [[maybe_unused]] const Vertices& vertices,
      [[maybe_unused]] std::size_t at) const {
#ifndef __CUDA_ARCH__
    constexpr std::size_t kAhead = 8;
    if (at + 2 * kAhead >= vertices.size()) return;
    __builtin_prefetch(rows.offsets + own_.place(vertices[at + 2 * kAhead]));
    const std::uint64_t first = rows.offsets[own_.place(vertices[at + kAhead])];
    __builtin_prefetch(rows.ends + first);
    if (rows.weights) __builtin_prefetch(rows.weights.address(first));
#endif
  }

  [[noreturn]] static void refuse_in_edges();
  [[noreturn]] static void refuse_ids();

  detail::EdgeRows out_;
  detail::EdgeRows in_;
  const std::uint32_t* indices_ = nullptr;
  const std::int64_t* ids_ = nullptr;
  Slots own_;
  Slot slots_ = 0;
  bool is_contracted_ = false;
};

}  // namespace understudy
