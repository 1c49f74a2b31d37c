// `GraphNeeds`: how a job says what graph it wants to be given.
#pragma once

#include <cstdint>

namespace understudy {

/// What a graph job's `needs()` returns. Whatever is not asked for costs neither time nor memory.
/// Name the fields in the order below, as C++ requires.
///
///     Needs needs() const override { return {.out_edges = true, .weights = true}; }
struct GraphNeeds {
  /// Edges with the same ends become one with their least, summed or greatest weight, or all stay.
  enum Repeats : std::uint8_t { kLeastWeight, kSumOfWeights, kKeepRepeats, kGreatestWeight };

  /// Every edge leads both ways, as it also does under `--undirected` or if the file says so.
  bool undirected = false;
  /// Each worker holds the edges that lead to its vertices.
  bool in_edges = true;
  /// Each worker holds the edges that leave its vertices, and knows the ids of its neighbours.
  bool out_edges = false;
  /// Each edge has a weight: a finite number in the column after the ids, in the one that a header
  /// names so, or in the third that `--columns` gives.
  bool weights = false;
  /// Without it, a weight below zero is bad input.
  bool negative_weights = false;
  /// Whether to keep them. The user's `--self-loops`, `--repeats` and `--multigraph` override these
  /// two.
  bool self_loops = false;
  /// What becomes of edges with the same ends.
  Repeats repeats = kLeastWeight;
};

}  // namespace understudy
