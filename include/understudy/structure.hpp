// What the edges alone decide: `Components` and `Triangles`. Each takes four supersteps, whatever
// the graph, and can be one phase of a longer job.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/output.hpp"

namespace understudy {

namespace engine {
class ComponentFinder;
class TriangleCounter;
}  // namespace engine

/// The connected components. The job must need an undirected graph with out-edges.
class Components {
 public:
  Components(GraphActor* job, const std::string& name);
  ~Components();

  /// Does one superstep's part of the work, and returns whether it is done. Every worker calls it
  /// once in each superstep until then.
  bool find();

  /// For each vertex, the least id in its component.
  View<const std::int64_t> read() const;
  /// What `output.write(components)` does: one row for each vertex.
  void write_to(Output& output) const;

 private:
  std::unique_ptr<engine::ComponentFinder> finder_;
};

/// The triangles at each vertex. The job must need in-edges and out-edges. Self-loops and repeated
/// edges add nothing. A job that declares one runs on the CPU.
class Triangles {
 public:
  Triangles(GraphActor* job, const std::string& name);
  ~Triangles();

  /// Does one superstep's part of the work, and returns whether it is done. Every worker calls it
  /// once in each superstep until then.
  bool count();

  /// For each vertex, how many others it is joined to, either way.
  View<const std::uint32_t> neighbours() const;
  /// For each vertex, how many edges lead from one of those to another. An undirected edge leads
  /// both ways, so each triangle of an undirected graph counts twice.
  View<const std::uint64_t> links() const;

 private:
  std::unique_ptr<engine::TriangleCounter> counter_;
};

}  // namespace understudy
