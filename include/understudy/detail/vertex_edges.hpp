// The out-edges of a VertexActor's vertices: those that were loaded, under the job's changes.
//
// Only the changes are declared state. The edges of a vertex that has any are written out as
// scratch, so that reading them costs the same as before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/detail/vertex_graph.hpp"

namespace understudy::detail {

/// Added edges have the positions after those of their vertex's loaded ones.
template <class Value>
struct OwnEdge {
  std::uint32_t position;
  std::uint32_t target;  ///< An index.
  Value value;
};

template <class Value>
struct EdgeChange {
  enum class Kind : std::uint8_t { kSet, kRemove, kAdd };

  Kind kind;
  Vertex vertex;
  OwnEdge<Value> edge;
};

/// The edges of one vertex.
template <class Value>
class EdgeRow {
 public:
  EdgeRow() = default;
  explicit EdgeRow(std::span<const OwnEdge<Value>> changed)
      : changed_(changed.data()), size_(changed.size()) {}
  EdgeRow(const VertexGraph& graph, Vertex vertex)
      : targets_(graph.out_edges[vertex].data()),
        indices_(graph.sources.items.data()),
        weights_(graph.weights.from(graph.out_edges.offsets[vertex])),
        size_(graph.out_edges.size(vertex)) {}

  std::size_t size() const { return size_; }

  OwnEdge<Value> operator[](std::size_t place) const {
    if (changed_ != nullptr) return changed_[place];
    OwnEdge<Value> edge{static_cast<std::uint32_t>(place), indices_[targets_[place]], {}};
    if constexpr (std::is_arithmetic_v<Value>) {
      edge.value = static_cast<Value>(weights_[place]);
    }
    return edge;
  }

 private:
  const OwnEdge<Value>* changed_ = nullptr;
  const std::uint32_t* targets_ = nullptr;
  const std::uint32_t* indices_ = nullptr;
  EdgeWeights weights_;
  std::size_t size_ = 0;
};

template <class Value>
class VertexEdges final : public Member {
  using Change = EdgeChange<Value>;
  using Kind = typename Change::Kind;
  using Key = std::pair<Vertex, std::uint32_t>;

 public:
  VertexEdges(Job* job, const VertexGraph& graph)
      : Member(job, "<edges>"), graph_(&graph), changes_(job, "<edge changes>") {}

  bool changed(Vertex vertex) const { return !rows_.empty() && row_numbers_[vertex] != 0; }

  EdgeRow<Value> of(Vertex vertex) const {
    if (changed(vertex)) return EdgeRow<Value>(rows_[row_numbers_[vertex] - 1]);
    return {*graph_, vertex};
  }

  /// Each vertex's changes are consecutive. Additions come last, since one may take the position of
  /// a removed edge that another change still names.
  void apply(std::span<const Change> changes) {
    for (const Change& change : changes) {
      if (change.kind != Kind::kAdd) alter(change);
    }
    for (const Change& change : changes) {
      if (change.kind == Kind::kAdd) add(change);
    }
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (i == 0 || changes[i - 1].vertex != changes[i].vertex) write_out(changes[i].vertex);
    }
  }

 private:
  struct Entry {
    Value value;
    std::uint32_t target;
    bool removed;

    friend TypeTag type_tag(TypeOf<Entry>) { return tagged<Value>("changed_edge"); }
  };

  void before_prepare() override {
    row_numbers_ = Array<std::uint32_t>(graph_->vertices);
    rows_.clear();
    for (const auto& [key, entry] : *changes_) {
      if (!changed(key.first)) write_out(key.first);
    }
  }

  void alter(const Change& change) {
    const Key key{change.vertex, change.edge.position};
    const bool loaded = key.second < graph_->out_edges.size(change.vertex);
    const auto known = changes_->find(key);
    if (known == changes_->end() ? !loaded : known->second.removed) return;
    if (change.kind == Kind::kRemove && !loaded) {
      changes_->erase(known);
    } else {
      (*changes_)[key] = {change.edge.value, change.edge.target, change.kind == Kind::kRemove};
    }
  }

  void add(const Change& change) {
    Key key{change.vertex, static_cast<std::uint32_t>(graph_->out_edges.size(change.vertex))};
    const auto next = changes_->lower_bound({change.vertex + 1, 0});
    if (next != changes_->begin() && std::prev(next)->first >= key) {
      key.second = std::prev(next)->first.second + 1;
    }
    changes_->emplace_hint(next, key, Entry{change.edge.value, change.edge.target, false});
  }

  void write_out(Vertex vertex) {
    if (!changed(vertex)) {
      rows_.emplace_back();
      row_numbers_[vertex] = static_cast<std::uint32_t>(rows_.size());
    }
    std::vector<OwnEdge<Value>>& row = rows_[row_numbers_[vertex] - 1];
    row.clear();
    const EdgeRow<Value> loaded(*graph_, vertex);
    std::size_t next = 0;
    const auto end = changes_->lower_bound({vertex + 1, 0});
    for (auto change = changes_->lower_bound({vertex, 0}); change != end; ++change) {
      const auto& [key, entry] = *change;
      for (; next < loaded.size() && next < key.second; ++next) row.push_back(loaded[next]);
      ++next;
      if (!entry.removed) row.push_back({key.second, entry.target, entry.value});
    }
    for (; next < loaded.size(); ++next) row.push_back(loaded[next]);
  }

  const VertexGraph* graph_;
  State<std::map<Key, Entry>> changes_;
  Array<std::uint32_t> row_numbers_;  ///< By vertex, from 1; 0 if it has no changes.
  std::vector<std::vector<OwnEdge<Value>>> rows_;
};

}  // namespace understudy::detail
