// What a `VertexActor`'s `compute` is handed. The job's class names it `Vertex`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "understudy/aggregate.hpp"
#include "understudy/counter.hpp"
#include "understudy/detail/vertex_engine.hpp"

namespace understudy {

template <class Value, class Message, class Combiner, class EdgeValue>
class VertexActor;

/// One vertex in one superstep. It and its edges are valid until `compute` returns.
template <class Value, class Message, class Combiner, class EdgeValue>
class ActiveVertex {
  using Engine = detail::VertexEngine<Message, Combiner, EdgeValue>;
  using ChangeKind = typename detail::EdgeChange<EdgeValue>::Kind;

 public:
  /// One of its out-edges.
  class Edge {
   public:
    /// The id of the vertex that it leads to.
    std::int64_t target() const { return ids_[own_.target]; }
    /// A number starts as the edge's weight, or as 1 without weights; any other type as `{}`.
    EdgeValue value() const { return own_.value; }

   private:
    friend ActiveVertex;
    Edge(const std::int64_t* ids, const detail::OwnEdge<EdgeValue>& own) : ids_(ids), own_(own) {}

    const std::int64_t* ids_;
    detail::OwnEdge<EdgeValue> own_;
  };

  /// A range of `Edge`, with `size()` and `[]`.
  class Edges {
   public:
    class Iterator {
     public:
      using value_type = Edge;
      using difference_type = std::ptrdiff_t;

      Iterator() = default;
      Edge operator*() const { return (*edges_)[place_]; }
      Iterator& operator++() { return ++place_, *this; }
      Iterator operator++(int) { return {edges_, place_++}; }
      bool operator==(const Iterator&) const = default;

     private:
      friend Edges;
      Iterator(const Edges* edges, std::size_t place) : edges_(edges), place_(place) {}

      const Edges* edges_ = nullptr;
      std::size_t place_ = 0;
    };

    std::size_t size() const { return row_.size(); }
    Edge operator[](std::size_t place) const { return {ids_, row_[place]}; }
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, size()}; }

   private:
    friend ActiveVertex;
    Edges(const Engine& engine, Vertex own)
        : ids_(engine.graph.ids.data()), row_(engine.edges.of(own)) {}

    const std::int64_t* ids_;
    detail::EdgeRow<EdgeValue> row_;
  };

  ActiveVertex(const ActiveVertex&) = delete;
  ActiveVertex& operator=(const ActiveVertex&) = delete;
  ~ActiveVertex() = default;

  /// Its id in the input.
  std::int64_t id() const { return engine_->graph.id_of(own_); }
  /// It starts as `Value{}`.
  Value& value() { return *value_; }
  /// The superstep's number within the phase, from 0.
  std::int64_t superstep() const { return superstep_; }

  /// Votes to halt: `compute` is not called again until a message or a new phase wakes the vertex.
  void halt() { halts_ = true; }

  /// Its out-edges: the loaded ones by their targets' ids, then the added ones.
  Edges edges() const { return {*engine_, own_}; }

  /// Sends a message to any vertex, which gets it in the next superstep.
  void send(std::int64_t id, const Message& message) {
    task_->direct_messages.push_back(
        {message, engine_->graph.index_of(id, own_, "sent a message to")});
  }
  /// Sends it along one edge, with no search for the id.
  void send(const Edge& edge, const Message& message) {
    task_->direct_messages.push_back({message, edge.own_.target});
  }

  /// Sends the same along each out-edge. This is much faster than a loop over `edges()`.
  void send_along_edges(const Message& message) {
    const std::size_t loaded = engine_->graph.out_edges.size(own_);
    if (!engine_->edges.changed(own_) && loaded != 0 && engine_->broadcasts.hold(own_, message)) {
      task_->broadcast_edges += loaded;
    } else {
      for (const Edge edge : edges()) send(edge, message);
    }
  }

  /// Sends the same to the source of each in-edge, as the graph was loaded.
  void send_along_in_edges(const Message& message) {
    const detail::VertexGraph& graph = engine_->graph;
    for (const std::uint32_t source : graph.in_edges[own_]) {
      task_->direct_messages.push_back({message, graph.sources.items[source]});
    }
  }

  /// Adds to a `Sum`, `Min`, `Max` or `Counter` of the job.
  template <class T, class Fold>
  void add(const detail::Aggregate<T, Fold>& aggregate, std::type_identity_t<T> value) {
    task_->totals.template add<Fold>(aggregate, value);
  }
  void add(const Counter& counter, std::int64_t amount) {
    task_->totals.template add<detail::Plus<std::int64_t>>(counter, amount);
  }

  /// These change its own out-edges once `compute` has returned, so a loop over them may call them.
  void add_edge(std::int64_t id, const EdgeValue& value = {}) {
    const std::uint32_t target = engine_->graph.index_of(id, own_, "added an edge to");
    task_->changes.push_back({ChangeKind::kAdd, own_, {0, target, value}});
  }
  void remove_edge(const Edge& edge) {
    task_->changes.push_back({ChangeKind::kRemove, own_, edge.own_});
  }
  void set_edge_value(const Edge& edge, const EdgeValue& value) {
    task_->changes.push_back(
        {ChangeKind::kSet, own_, {edge.own_.position, edge.own_.target, value}});
  }

 private:
  friend class VertexActor<Value, Message, Combiner, EdgeValue>;

  ActiveVertex(Engine& engine, typename Engine::Task& task, Vertex own, Value& value,
               std::int64_t superstep)
      : engine_(&engine), task_(&task), value_(&value), superstep_(superstep), own_(own) {}

  Engine* engine_;
  typename Engine::Task* task_;
  Value* value_;
  std::int64_t superstep_;
  Vertex own_;
  bool halts_ = false;
};

}  // namespace understudy
