// The options --parents and --target of `bfs` and `sssp`. Parents are found once the distances are
// final, so they cost nothing unless they are asked for, and do not depend on the order of the
// search.
//
// A vertex's parent is its in-neighbour of least id on a shortest path. Where edges add nothing to
// the distance, the path with the fewest such edges at its end is chosen first, so parents form no
// cycle.
#pragma once
#include <optional>
#include <vector>

#include "understudy/graph_actor.hpp"
#include "understudy/wavefront.hpp"

class ShortestPathTree {
 public:
  using LocalGraph = understudy::LocalGraph;
  using Slot = understudy::Slot;

  explicit ShortestPathTree(understudy::GraphActor* job)
      : job_(job),
        parents_(job, "parents", false,
                 "Add a column with each vertex's parent on a shortest path"),
        target_(job, "target", "Write only a shortest path to this vertex",
                understudy::VertexParameter::kOptional),
        rows_(job, "tree rows"),
        found_(job, "tree found") {}

  bool wanted() const { return *parents_ || target_.given(); }

  /// Call it after each push. Returns whether the job may halt.
  template <class T>
  bool complete(understudy::Step& step, const understudy::Frontier<T>& frontier,
                const understudy::VertexParameter& source) {
    if (!wanted() || *found_) return true;
    if (!frontier.settled()) return false;
    const LocalGraph graph = job_->local_graph();
    std::vector<double> distance(graph.slots());
    std::ranges::transform(frontier.read().get(), graph.own_part(distance).begin(), [](T value) {
      return value == understudy::Frontier<T>::kUnreached ? HUGE_VAL : static_cast<double>(value);
    });
    graph.update_ghosts(step, distance);
    const Tree tree = find_tree(step, graph, distance, source.own());
    if (target_.given()) {
      follow_path(step, graph, distance, tree);
    } else {
      for (const Slot v : graph.own()) rows_->push_back({graph.id(v), distance[v], tree[v]});
    }
    return *found_ = true;
  }

  void write(understudy::Output& output, const std::string& column) const {
    std::vector<std::int64_t> ids;
    std::vector<double> distances;
    std::vector<std::optional<std::int64_t>> parents;
    for (const Row& row : *rows_) {
      ids.push_back(row.id);
      distances.push_back(row.distance);
      parents.push_back(row.link.has_parent() ? std::optional(row.link.parent) : std::nullopt);
    }
    std::vector<understudy::OutputColumn> columns{{"id", ids}, {column, distances}};
    if (*parents_) columns.emplace_back("parent", parents);
    output.holds_ids("parent");
    output.write(columns);
  }

 private:
  struct Link {
    static constexpr std::int64_t kSource = -1;
    static constexpr std::int64_t kUnreached = INT64_MAX;

    bool has_parent() const { return flat_edges != kSource && flat_edges != kUnreached; }
    bool operator==(const Link& other) const {
      return flat_edges == other.flat_edges && parent == other.parent;
    }
    bool operator<(const Link& other) const {
      return flat_edges != other.flat_edges ? flat_edges < other.flat_edges : parent < other.parent;
    }

    std::int64_t flat_edges = kUnreached;  ///< How many edges at the path's end add no distance.
    std::int64_t parent = 0;
  };
  using Tree = understudy::Wavefront<Link>;

  struct Row {
    std::int64_t id = 0;
    double distance = 0;
    Link link;
  };

  static Tree find_tree(understudy::Step& step, const LocalGraph& graph,
                        const std::vector<double>& distance,
                        std::optional<understudy::Vertex> source) {
    Tree tree(graph, {});
    if (source) tree.offer(graph.own()[*source], {Link::kSource});
    for (const Slot v : graph.own()) {
      if (distance[v] != HUGE_VAL) tree.wake(v);
    }
    tree.settle(step, graph, [&](Slot v) {
      const understudy::Edges out = graph.out(v);
      for (std::size_t e = 0; e < out.size(); ++e) {
        if (distance[v] + out.weight(e) != distance[out[e]] || distance[out[e]] == HUGE_VAL)
          continue;
        if (distance[v] < distance[out[e]]) {
          tree.offer(out[e], {0, graph.id(v)});
        } else if (tree[v].flat_edges != Link::kUnreached) {
          tree.offer(out[e], {std::max<std::int64_t>(tree[v].flat_edges, 0) + 1, graph.id(v)});
        }
      }
    });
    return tree;
  }

  // Each worker in turn follows the parents for as long as they are its own. Worker 0 keeps the
  // rows.
  void follow_path(understudy::Step& step, const LocalGraph& graph,
                   const std::vector<double>& distance, const Tree& tree) {
    for (std::optional<std::int64_t> next = target_.id(); next;) {
      const int owner = job_->worker_of_id(*next);
      std::vector<Row> rows;
      for (auto vertex = job_->find_vertex(*next); vertex;) {
        const Slot v = graph.own()[*vertex];
        rows.push_back({graph.id(v), distance[v], tree[v]});
        vertex = tree[v].has_parent() ? job_->find_vertex(tree[v].parent) : std::nullopt;
      }
      rows = step.broadcast(rows, owner);
      next = rows.back().link.has_parent() ? std::optional(rows.back().link.parent) : std::nullopt;
      if (job_->worker() == 0) rows_->insert(rows_->end(), rows.begin(), rows.end());
    }
    std::ranges::reverse(*rows_);
    if (rows_->empty() || rows_->back().distance != HUGE_VAL) return;
    rows_->clear();
    step.log("no path leads from --source to --target, so the result has no rows");
  }

  understudy::GraphActor* job_;
  understudy::Parameter<bool> parents_;
  understudy::VertexParameter target_;
  understudy::State<std::vector<Row>> rows_;
  understudy::State<bool> found_;
};
