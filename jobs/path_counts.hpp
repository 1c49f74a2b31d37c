// Brandes's algorithm for a batch of sources at once, each of which is one bit of a mask.
//
// The forward pass puts each pair of a vertex and a source into a level, after the pairs that
// precede it on shortest paths, and counts those paths. The backward pass takes the levels in
// reverse. A vertex reads its edges once for all the sources that have it in one level, and always
// pulls from its neighbours in the order of its edges, so the sums do not depend on the workers or
// the threads.
#pragma once
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "understudy/host_loops.hpp"
#include "understudy/wavefront.hpp"

/// `fraction` times 2 to the power of 512 `scale`. A 1000 by 1000 grid has 10^600 shortest paths
/// between its corners, which no double holds.
struct WideNumber {
  static constexpr double kStep = 0x1p512;

  void add(const WideNumber& other) {
    if (scale == other.scale) {
      fraction += other.fraction;
    } else if (fraction == 0) {
      *this = other;
    } else {
      const std::int64_t most = std::max(scale, other.scale);
      *this = {at_scale(most) + other.at_scale(most), most};
    }
  }
  double at_scale(std::int64_t to) const {
    return to == scale ? fraction
                       : std::ldexp(fraction,
                                    static_cast<int>(512 * std::max<std::int64_t>(scale - to, -8)));
  }
  WideNumber normalised() const {
    return fraction < kStep ? *this : WideNumber{fraction / kStep, scale + 1};
  }

  double fraction = 0;
  std::int64_t scale = 0;
};

class PathCounts {
 public:
  using LocalGraph = understudy::LocalGraph;
  using Slot = understudy::Slot;
  using Mask = std::uint16_t;
  static constexpr std::size_t kMostSources = 16;

  /// For batches of up to `width` sources.
  PathCounts(const LocalGraph& graph, std::size_t width, bool weighted)
      : graph_(graph),
        width_(width),
        cells_(graph.slots() * width),
        distances_(weighted ? graph.slots() * width : 0),
        weighted_(weighted),
        done_(graph.slots()) {}

  /// A collective that adds to each own vertex's score its dependency on the `sources`, which are
  /// indices.
  void add_dependencies(understudy::Step& step, std::span<const std::uint32_t> sources,
                        understudy::View<double> scores) {
    vertices_.clear();
    masks_.clear();
    level_starts_.assign(1, 0);
    std::ranges::fill(done_, 0);
    weighted_ ? count_by_length(step, sources) : count_by_hops(step, sources);

    // A cell now becomes (1 + dependency) / paths, which is what a predecessor adds up.
    std::ranges::fill(done_, 0);
    for (std::size_t level = levels(); level-- > 1;) {
      pull<false>(level, scores.data(), [&](Slot v, WideNumber& cell, const WideNumber& sum) {
        const double dependency = cell.fraction * sum.at_scale(-cell.scale);
        scores[graph_.own().place(v)] += dependency;
        cell = {(1 + dependency) / cell.fraction, -cell.scale};
      });
      publish(step, level);
    }
  }

 private:
  static constexpr std::size_t kVerticesPerTask = 512;

  std::size_t levels() const { return level_starts_.size() - 1; }

  template <class Visit>
  static void for_each_bit(unsigned mask, const Visit& visit) {
    for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
  }

  // A neighbour that is done lies in the level before or after.
  void count_by_hops(understudy::Step& step, std::span<const std::uint32_t> sources) {
    if (!reached_) reached_.emplace(graph_, 0);
    auto& reached = *reached_;
    reached.clear();
    for (std::size_t bit = 0; bit < sources.size(); ++bit) {
      if (const auto source = graph_.own_slot(sources[bit]))
        reached.offer(*source, static_cast<Mask>(1U << bit));
    }
    while (reached.advance(step, graph_)) {
      for (const Slot v : reached.front())
        add_to_level(v, static_cast<Mask>(reached[v] & ~done_[v]));
      const std::size_t first = level_starts_.back();
      count_level(step);
      for (std::size_t i = first; i < vertices_.size(); ++i) {
        graph_.prefetch_out(vertices_, i);
        const Mask mask = masks_[i];
        for (const Slot u : graph_.out(vertices_[i])) reached.offer(u, mask);
      }
    }
  }

  // A pair enters a level once all its edges from shortest paths have been followed.
  void count_by_length(understudy::Step& step, std::span<const std::uint32_t> sources) {
    using Counts = std::array<std::uint32_t, kMostSources>;
    struct AddCounts {
      Counts operator()(Counts a, const Counts& b) const {
        for (std::size_t bit = 0; bit < kMostSources; ++bit) a[bit] += b[bit];
        return a;
      }
    };
    understudy::Wavefront<Counts, AddCounts> followed(graph_, {});
    understudy::HostArray<Counts> needed(graph_.slots());
    for (std::size_t bit = 0; bit < sources.size(); ++bit) find_distances(step, sources[bit], bit);
    for (const Slot v : graph_.own()) {
      needed[v] = count_predecessors(v, sources);
      if (std::ranges::count(needed[v], 0) != 0) followed.wake(v);
    }
    while (followed.advance(step, graph_)) {
      for (const Slot v : followed.front()) {
        unsigned ready = 0;
        for (unsigned bit = 0; bit < sources.size(); ++bit)
          ready |= followed[v][bit] == needed[v][bit] ? 1U << bit : 0;
        add_to_level(v, static_cast<Mask>(ready & ~done_[v]));
      }
      const std::size_t first = level_starts_.back();
      count_level(step);
      for (std::size_t i = first; i < vertices_.size(); ++i) {
        const understudy::Edges out = graph_.out(vertices_[i]);
        for (std::size_t e = 0; e < out.size(); ++e) {
          const unsigned mask = on_shortest_paths(vertices_[i], out[e], out.weight(e), masks_[i]);
          if (mask == 0) continue;
          Counts one{};
          for_each_bit(mask, [&](unsigned bit) { one[bit] = 1; });
          followed.offer(out[e], one);
        }
      }
    }
  }

  void find_distances(understudy::Step& step, std::uint32_t index, std::size_t bit) {
    understudy::Wavefront<double> least(graph_, HUGE_VAL);
    if (const auto source = graph_.own_slot(index)) least.offer(*source, 0);
    least.settle_in_order(step, graph_, [&](Slot v) {
      const understudy::Edges out = graph_.out(v);
      for (std::size_t e = 0; e < out.size(); ++e) least.offer(out[e], least[v] + out.weight(e));
    });
    std::vector<double> distance(graph_.slots());
    for (const Slot v : graph_.own()) distance[v] = least[v];
    graph_.update_ghosts(step, distance);
    for (Slot slot = 0; slot < graph_.slots(); ++slot)
      distances_[slot * width_ + bit] = distance[slot];
  }

  // For a source that does not reach `v`, the count is one that is never reached.
  std::array<std::uint32_t, kMostSources> count_predecessors(
      Slot v, std::span<const std::uint32_t> sources) const {
    std::array<std::uint32_t, kMostSources> counts{};
    const understudy::Edges in = graph_.in(v);
    for (std::size_t e = 0; e < in.size(); ++e) {
      for_each_bit(on_shortest_paths(in[e], v, in.weight(e), (1U << sources.size()) - 1),
                   [&](unsigned bit) { ++counts[bit]; });
    }
    for (std::size_t bit = 0; bit < kMostSources; ++bit) {
      if (counts[bit] != 0 || (bit < sources.size() && sources[bit] == graph_.index(v))) continue;
      counts[bit] = UINT32_MAX;
      if (bit >= sources.size() || distances_[v * width_ + bit] == HUGE_VAL) continue;
      throw understudy::InputError(
          "an edge's weight is too small beside the length of its path to change that length; "
          "round the weights, or leave out --weighted");
    }
    return counts;
  }

  // Those of the sources in `mask` for which the edge is on a shortest path. As in igraph, lengths
  // that differ by rounding alone are equal.
  unsigned on_shortest_paths(Slot from, Slot to, double weight, unsigned mask) const {
    constexpr double kRounding = 2e-10;
    unsigned found = 0;
    for_each_bit(mask, [&](unsigned bit) {
      const double before = distances_[from * width_ + bit];
      const double after = distances_[to * width_ + bit];
      if (before < after && before + weight - after <= kRounding * after && after != HUGE_VAL)
        found |= 1U << bit;
    });
    return found;
  }

  void add_to_level(Slot v, Mask mask) {
    if (mask == 0) return;
    vertices_.push_back(v);
    masks_.push_back(mask);
  }

  // Ends the level that has been added to. Only a source has no predecessor.
  void count_level(understudy::Step& step) {
    level_starts_.push_back(vertices_.size());
    pull<true>(levels() - 1, nullptr, [](Slot, WideNumber& cell, const WideNumber& sum) {
      cell = sum.fraction != 0 ? sum.normalised() : WideNumber{1};
    });
    publish(step, levels() - 1);
  }

  // Calls `finish(v, cell, sum)` for each pair of a level, with the sum of the cells before it on
  // shortest paths, or else of those after it.
  template <bool kForward, class Finish>
  void pull(std::size_t level, const double* scores, const Finish& finish) {
    const std::size_t first = level_starts_[level];
    const std::size_t size = level_starts_[level + 1] - first;
    understudy::for_each_range(size, kVerticesPerTask, [&](std::size_t begin, std::size_t end) {
      std::array<WideNumber, kMostSources> sums;
      for (std::size_t i = first + begin; i < first + end; ++i) {
        prefetch<kForward>(first, size, i - first, scores);
        const Slot v = vertices_[i];
        const unsigned mask = masks_[i];
        const understudy::Edges edges = kForward ? graph_.in(v) : graph_.out(v);
        for (std::size_t e = 0; e < edges.size(); ++e) {
          const Slot u = edges[e];
          unsigned shared = mask & done_[u];
          if (weighted_)
            shared = on_shortest_paths(kForward ? u : v, kForward ? v : u, edges.weight(e), shared);
          for_each_bit(shared, [&](unsigned bit) { sums[bit].add(cells_[u * width_ + bit]); });
        }
        for_each_bit(mask, [&](unsigned bit) {
          finish(v, cells_[v * width_ + bit], std::exchange(sums[bit], {}));
        });
      }
    });
  }

  // On a road map or a grid, each pair of a level has cache misses and little else to do.
  template <bool kForward>
  [[gnu::always_inline]] void prefetch(std::size_t first, std::size_t size, std::size_t at,
                                       const double* scores) const {
    constexpr std::size_t kAhead = 4;
    constexpr std::size_t kFewEdges = 8;
    const auto level = std::span(vertices_).subspan(first, size);
    kForward ? graph_.prefetch_in(level, at) : graph_.prefetch_out(level, at);
    if (at + kAhead >= size) return;
    const Slot v = level[at + kAhead];
    const WideNumber* const cells = &cells_[std::countr_zero(masks_[first + at + kAhead])];
    __builtin_prefetch(cells + v * width_);
    if (!kForward) __builtin_prefetch(scores + graph_.own().place(v));
    const understudy::Edges edges = kForward ? graph_.in(v) : graph_.out(v);
    for (std::size_t e = 0; e < edges.size() && e < kFewEdges; ++e) {
      __builtin_prefetch(cells + edges[e] * width_);
      __builtin_prefetch(&done_[edges[e]]);
    }
  }

  // Marks a level's pairs as done, here and at their ghosts.
  void publish(understudy::Step& step, std::size_t level) {
    struct Update {
      double fraction;
      std::int32_t scale;
      std::uint32_t bit;
    };
    senders_.clear();
    bits_.clear();
    for (std::size_t i = level_starts_[level]; i < level_starts_[level + 1]; ++i) {
      done_[vertices_[i]] |= masks_[i];
      for_each_bit(masks_[i], [&](unsigned bit) {
        senders_.push_back(vertices_[i]);
        bits_.push_back(bit);
      });
    }
    graph_.send_to_ghosts(
        step, senders_,
        [&](std::size_t i) {
          const WideNumber& cell = cells_[senders_[i] * width_ + bits_[i]];
          return Update{cell.fraction, static_cast<std::int32_t>(cell.scale), bits_[i]};
        },
        [&](Slot ghost, const Update& update) {
          cells_[ghost * width_ + update.bit] = {update.fraction, update.scale};
          done_[ghost] |= static_cast<Mask>(1U << update.bit);
        });
  }

  LocalGraph graph_;
  std::size_t width_;
  understudy::HostArray<WideNumber> cells_;  ///< By slot, and then by source.
  understudy::HostArray<double> distances_;  ///< Likewise.
  bool weighted_;
  understudy::HostArray<Mask> done_;  ///< The sources whose cells this pass has finished.
  std::optional<understudy::Wavefront<Mask, std::bit_or<Mask>>> reached_;
  std::vector<Slot> vertices_;  ///< Level after level,
  std::vector<Mask> masks_;     ///< each with its sources in that level.
  std::vector<std::size_t> level_starts_;
  std::vector<Slot> senders_;
  std::vector<std::uint32_t> bits_;
};
