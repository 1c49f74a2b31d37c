// The two phases of the Louvain and Leiden methods that work within one level: moving vertices
// between communities, and refining communities into connected parts.
//
// Both give the same result for any number of workers and threads. A sweep has 32 turns, and a hash
// of each vertex's index picks its turn. The vertices of a turn all decide from the state before
// it. Weights are whole numbers, so their sums are exact in any order, and ties go to the least
// label.
//
// Every worker keeps the total degree of every community, so a turn needs no look-ups.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "understudy/host_loops.hpp"
#include "understudy/local_graph.hpp"
#include "understudy/random.hpp"
#include "understudy/sparse_sums.hpp"

class ModularityLevel {
 public:
  using Slot = understudy::Slot;
  /// For each slot, a number below the level's number of vertices.
  using Labels = std::vector<std::uint32_t>;

  ModularityLevel(understudy::Step& step, const understudy::LocalGraph& graph, double resolution,
                  understudy::Draws draws)
      : step_(step),
        graph_(graph),
        draws_(draws),
        degrees_(graph.own().size()),
        sums_([count = graph.total_vertices()] { return understudy::SparseSums(count); }) {
    for (const Slot v : graph.own()) {
      const understudy::Edges out = graph.out(v);
      double degree = 0;
      for (std::size_t e = 0; e < out.size(); ++e) degree += out.weight(e) * (out[e] == v ? 2 : 1);
      degrees_[graph.own().place(v)] = degree;
    }
    all_degrees_ = step.all_reduce(std::reduce(degrees_.begin(), degrees_.end()));
    penalty_ = all_degrees_ > 0 ? resolution / all_degrees_ : 0;
  }

  /// Every vertex in a community of its own.
  Labels singletons() const {
    Labels labels(graph_.slots());
    for (Slot slot = 0; slot < labels.size(); ++slot) labels[slot] = graph_.index(slot);
    return labels;
  }

  /// That of the singletons.
  double modularity() {
    if (all_degrees_ == 0) return 0;
    double loops = 0;
    for (const Slot v : graph_.own()) {
      const understudy::Edges out = graph_.out(v);
      for (std::size_t e = 0; e < out.size(); ++e) loops += out[e] == v ? 2 * out.weight(e) : 0;
    }
    double expected = 0;
    for (const double degree : step_.all_gather(std::span(degrees_))) expected += degree * degree;
    return (step_.all_reduce(loops) - penalty_ * expected) / all_degrees_;
  }

  /// Moves each vertex to the neighbouring community that gains most, and then those around the
  /// vertices that have moved, until a sweep gains next to no modularity.
  void move_vertices(Labels& community) {
    find_totals(community);
    std::vector<Slot> movers = own_vertices();
    std::vector<std::uint8_t> disturbed(graph_.slots());  // The last turn that did so, from 1.
    const auto disturb_neighbours = [&](int turn, std::span<const Slot> moved,
                                        std::span<const Move>) {
      const std::uint32_t* const label = community.data();
      std::uint8_t* const last = disturbed.data();
      for (std::size_t i = 0; i < moved.size(); ++i) {
        graph_.prefetch_out(moved, i);
        const Slot v = moved[i];
        const std::uint32_t own = label[v];
        for (const Slot u : graph_.out(v)) {
          last[u] = label[u] != own ? static_cast<std::uint8_t>(turn + 1) : last[u];
        }
      }
    };
    for (int sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
      const double gain = sweep(
          movers, community, [&](Slot v, auto& sums) { return best_community(v, community, sums); },
          disturb_neighbours);
      if (gain <= kLeastGain) return;
      graph_.reduce_ghosts(step_, disturbed, understudy::Step::kMax);
      // A mover whose turn came after the disturbance has seen it.
      for (const Slot v : movers) disturbed[v] = disturbed[v] > turn_of(graph_.index(v)) ? 1 : 0;
      movers.clear();
      for (const Slot v : graph_.own()) {
        if (disturbed[v] != 0) movers.push_back(v);
      }
      std::ranges::fill(disturbed, 0);
    }
  }

  /// Splits each community into connected parts. Starting from singletons, each vertex that is
  /// still alone joins the neighbouring part of its community that gains most, and a vertex that
  /// has company never moves.
  Labels refine(const Labels& community) {
    Labels part = singletons();
    find_totals(part);
    std::vector<std::uint8_t> joined(graph_.total_vertices());
    std::vector<std::uint8_t> waits(graph_.slots());
    const auto decide = [&](Slot v, understudy::SparseSums& sums) {
      const std::uint32_t own = part[v];
      if (joined[own] != 0) return Choice{own, 0};
      const Choice best = best_part(v, community, part, sums);
      // A lone vertex with the same turn might leave just as this one comes.
      waits[v] = best.to != own && joined[best.to] == 0 && turn_of(best.to) == turn_of(own) ? 1 : 0;
      return waits[v] != 0 ? Choice{own, 0} : best;
    };
    const auto note_joins = [&](int, std::span<const Slot>, std::span<const Move> moves) {
      for (const Move& move : moves) joined[move.to] = 1;
    };
    for (std::vector<Slot> movers = own_vertices(); step_.all_reduce(movers.size()) != 0;) {
      sweep(movers, part, decide, note_joins);
      std::erase_if(movers, [&](Slot v) { return std::exchange(waits[v], 0) == 0; });
    }
    return part;
  }

 private:
  static constexpr int kTurnBits = 5;
  static constexpr int kTurns = 1 << kTurnBits;
  static constexpr double kGainUnits = 0x1p40;
  static constexpr double kLeastGain = 4e-4;
  static constexpr int kMostSweeps = 64;
  static constexpr std::size_t kMoversPerTask = 256;

  /// A gain is in units of weight. Twice that, over the sum of all degrees, is modularity.
  struct Choice {
    std::uint32_t to;
    double gain;
  };

  struct Move {
    std::uint32_t from;
    std::uint32_t to;
    double degree;
  };

  double degree_of(Slot v) const { return degrees_[graph_.own().place(v)]; }

  std::vector<Slot> own_vertices() const {
    std::vector<Slot> vertices(graph_.own().size());
    std::iota(vertices.begin(), vertices.end(), graph_.own()[0]);
    return vertices;
  }

  int turn_of(std::uint32_t index) const {
    std::uint64_t bits = (index ^ turn_key_) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 32U)) * 0xBF58476D1CE4E5B9U;
    return static_cast<int>(bits >> (64 - kTurnBits));
  }

  void find_totals(const Labels& labels) {
    totals_ = understudy::HostArray<double>(graph_.total_vertices());
    for (const Slot v : graph_.own()) totals_[labels[v]] += degree_of(v);
    step_.all_reduce(std::span(totals_));
  }

  // Empties `sums`, which hold the weight from `v` to each label.
  Choice choose(Slot v, std::uint32_t own, understudy::SparseSums& sums) const {
    const double cost = penalty_ * degree_of(v);
    const double staying = sums[own] - cost * (totals_[own] - degree_of(v));
    // A community of its own scores 0, and its index is a label for that if no vertex has it.
    const bool leaves = staying < 0 && totals_[graph_.index(v)] == 0;
    std::uint32_t best = leaves ? graph_.index(v) : own;
    double most = leaves ? 0 : staying;
    sums.drain([&, totals = totals_.data()](std::uint32_t label, double weight) {
      const double score = weight - cost * totals[label];
      if (score < most || (score == most && label > best)) return;
      best = label;
      most = score;
    });
    return most > staying ? Choice{best, most - staying} : Choice{own, 0};
  }

  Choice best_community(Slot v, const Labels& community, understudy::SparseSums& sums) const {
    const understudy::Edges out = graph_.out(v);
    sums.add(
        out.size(), [&, label = community.data()](std::size_t e) { return label[out[e]]; },
        [&](std::size_t e) { return out[e] != v ? out.weight(e) : 0; });
    return choose(v, community[v], sums);
  }

  Choice best_part(Slot v, const Labels& community, const Labels& part,
                   understudy::SparseSums& sums) const {
    const understudy::Edges out = graph_.out(v);
    // Edges that leave the community add nothing, and to a label that is in the cache.
    const auto counts = [&, label = community.data()](std::size_t e) {
      return label[out[e]] == label[v] && out[e] != v;
    };
    sums.add(
        out.size(), [&](std::size_t e) { return part[counts(e) ? out[e] : v]; },
        [&](std::size_t e) { return counts(e) ? out.weight(e) : 0; });
    return choose(v, part[v], sums);
  }

  // Gives each of the ascending `movers` its turn to `decide(v, sums)`. After each turn with a
  // move, it calls `after(turn, own vertices that moved, all moves)`. Returns the modularity
  // gained.
  template <class Decide, class After>
  double sweep(std::span<const Slot> movers, Labels& labels, const Decide& decide,
               const After& after) {
    turn_key_ = draws_.bits();
    std::uint64_t busy_turns = 0;
    for (std::vector<Slot>& turn : turns_) turn.clear();
    for (const Slot v : movers) turns_[turn_of(graph_.index(v))].push_back(v);
    for (int turn = 0; turn < kTurns; ++turn)
      busy_turns |= std::uint64_t{!turns_[turn].empty()} << turn;
    busy_turns = step_.all_reduce(busy_turns, std::bit_or());

    std::uint64_t gain = 0;  // In fixed point, so that its sum does not depend on the workers.
    std::vector<Slot> moved;
    std::vector<Move> moves;
    for (int turn = 0; turn < kTurns; ++turn) {
      if ((busy_turns >> turn) % 2 == 0) continue;
      decide_all(turns_[turn], decide);
      moved.clear();
      moves.clear();
      for (std::size_t i = 0; i < choices_.size(); ++i) {
        const Slot v = turns_[turn][i];
        if (choices_[i].gain == 0) continue;
        moved.push_back(v);
        moves.push_back({std::exchange(labels[v], choices_[i].to), choices_[i].to, degree_of(v)});
        gain += static_cast<std::uint64_t>(std::min(2 * choices_[i].gain / all_degrees_, 1.0) *
                                           kGainUnits);
      }
      const std::vector<Move> all = step_.all_gather(std::span(moves));
      if (all.empty()) continue;
      for (const Move& move : all) {
        totals_[move.from] -= move.degree;
        totals_[move.to] += move.degree;
      }
      graph_.update_ghosts(step_, labels, moved);
      after(turn, moved, all);
    }
    return static_cast<double>(step_.all_reduce(gain)) / kGainUnits;
  }

  template <class Decide>
  void decide_all(std::span<const Slot> vertices, const Decide& decide) {
    choices_.resize(vertices.size());
    understudy::for_each_range(vertices.size(), kMoversPerTask,
                               [&](std::size_t begin, std::size_t end) {
                                 sums_.use([&](understudy::SparseSums& sums) {
                                   for (std::size_t i = begin; i < end; ++i) {
                                     graph_.prefetch_out(vertices, i);
                                     choices_[i] = decide(vertices[i], sums);
                                   }
                                 });
                               });
  }

  understudy::Step& step_;
  understudy::LocalGraph graph_;
  understudy::Draws draws_;
  understudy::HostArray<double> degrees_;  ///< Of the own vertices. A self-loop counts twice.
  double all_degrees_ = 0;
  double penalty_ = 0;                    ///< The resolution over `all_degrees_`.
  understudy::HostArray<double> totals_;  ///< The sum of the degrees under each label.
  std::uint64_t turn_key_ = 0;
  understudy::ScratchPool<understudy::SparseSums> sums_;
  std::array<std::vector<Slot>, kTurns> turns_;
  std::vector<Choice> choices_;
};
