// `GraphActor`: a job whose workers each hold a part of a graph.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "understudy/detail/names.hpp"
#include "understudy/edge_column.hpp"
#include "understudy/frontier.hpp"
#include "understudy/graph_needs.hpp"
#include "understudy/kernel.hpp"
#include "understudy/local_graph.hpp"
#include "understudy/message_channel.hpp"
#include "understudy/mirrored.hpp"
#include "understudy/out_edges.hpp"
#include "understudy/structure.hpp"
#include "understudy/vertex_parameter.hpp"
#include "understudy/vertex_state.hpp"

namespace understudy {

/// The base for graph analytics. It reads the command's INPUT as a graph, with the options
/// `--undirected` and `--multigraph`, and gives each worker a range of the vertices
/// with the edges that `needs` asks for. A subclass declares members of the types named below and
/// runs kernels (see kernel.hpp) over them. Its hooks are
///
///     setup, prepare, superstep, superstep, ..., finish
///
/// and none has to call this class's own.
class GraphActor : public Job, public detail::Names {
 public:
  // So that a subclass can name these without their namespace.
  using Vertex = understudy::Vertex;
  using Needs = GraphNeeds;
  template <class T>
  using VertexState = understudy::VertexState<T>;
  template <class T>
  using Published = understudy::Published<T>;
  template <class T>
  using Frontier = understudy::Frontier<T>;
  template <class T>
  using Mirrored = understudy::Mirrored<T>;
  template <class T>
  using Adjacent = understudy::Adjacent<T>;
  using Components = understudy::Components;
  using Triangles = understudy::Triangles;
  using VertexParameter = understudy::VertexParameter;
  using VertexListParameter = understudy::VertexListParameter;

  GraphActor();
  ~GraphActor() override;

  /// The graph that the job needs, which may depend on its parameters. By default that is the
  /// in-edges, without weights.
  virtual Needs needs() const { return {}; }

  /// Gives declared state its first values, once the graph is loaded. It takes the place of `load`.
  virtual void setup() {}

  /// These read the graph, and end by calling `setup`.
  void load(Loading& loading) final;
  bool reload(Reloading& reloading) final;

  /// This worker's adjacency lists and ghosts, for code on the host. The job must need out-edges.
  LocalGraph local_graph() const;
  /// The same lists for kernels, wherever those run.
  Adjacency adjacency() const;

  /// The id that the input spells as `text`, on any worker. Nothing if the ids are text and this is
  /// none of them, or if they are numbers and this is no whole number.
  std::optional<std::int64_t> find_id(std::string_view text) const;
  /// The worker that has the vertex with this id, if the graph has it.
  int worker_of_id(std::int64_t id) const;
  /// That vertex, if this worker has it.
  std::optional<Vertex> find_vertex(std::int64_t id) const;

 protected:
  /// How many vertices the whole graph has.
  std::int64_t total_vertices() const;
  /// How many of them this worker has. It may have none.
  Vertex own_vertices() const;

  /// Each vertex's id in the input. Ids that are text are known by numbers in the same order.
  View<const std::int64_t> ids() const;
  /// Any vertex's id, as the input spells it.
  std::string id_text(std::int64_t id) const;
  /// How many edges leave each vertex. An undirected edge leaves both of its ends.
  View<const std::uint32_t> out_degrees() const;
  /// The sum of their weights. With weights, the job must need out-edges.
  OutWeights out_weights() const;
  /// Those edges themselves, if the job needs them. `output.write(out_edges())` writes them all.
  OutEdges out_edges() const;

  /// Calls `kernel(vertex)` for each of this worker's vertices.
  template <class Kernel>
  void for_each_vertex(const Kernel& kernel) const {
    for_each_index(own_vertices(), kernel);
  }

  /// Does the same, and adds up what the calls return. Pass it to a `Sum` for the whole graph's.
  template <class Kernel>
  auto sum_over_vertices(const Kernel& kernel) const {
    return sum_over_indices(own_vertices(), kernel);
  }

 private:
  friend class engine::Graph;

  void start();

  std::unique_ptr<engine::Graph> graph_;
};

}  // namespace understudy
