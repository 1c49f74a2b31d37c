// `Components` and `Triangles`: declared state that holds the results of the algorithms of the same
// names, which are in algorithms/.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "understudy/algorithms/components.hpp"
#include "understudy/output.hpp"

namespace understudy {

namespace engine {
class StoredComponents;
class StoredTriangles;
}  // namespace engine

/// The connected components. The job must need an undirected graph with out-edges.
class Components {
 public:
  Components(GraphActor* job, const std::string& name);
  ~Components();

  /// A collective that finds them, unless it has done so before. It returns true.
  template <class Lists = Adjacency>
  bool find() {
    if (!found()) keep(finder().find<Lists>(step(), lists()));
    return true;
  }

  /// For each vertex, the least id in its component.
  View<const std::int64_t> read() const;
  /// What `output.write(components)` does: one row for each vertex.
  void write_to(Output& output) const;

 private:
  bool found() const;
  Step& step() const;
  ComponentFinder&& finder();
  Adjacency lists() const;
  void keep(Array<std::int64_t> labels);

  std::unique_ptr<engine::StoredComponents> stored_;
};

/// The triangles at each vertex. The job must need in-edges and out-edges. Self-loops and repeated
/// edges add nothing. A job that declares one runs on the CPU.
class Triangles {
 public:
  Triangles(GraphActor* job, const std::string& name);
  ~Triangles();

  /// A collective that counts them, unless it has done so before. It returns true.
  bool count();

  /// For each vertex, how many others it is joined to, either way.
  View<const std::uint32_t> neighbours() const;
  /// For each vertex, how many edges lead from one of those to another. An undirected edge leads
  /// both ways, so each triangle of an undirected graph counts twice.
  View<const std::uint64_t> links() const;

 private:
  std::unique_ptr<engine::StoredTriangles> stored_;
};

}  // namespace understudy
