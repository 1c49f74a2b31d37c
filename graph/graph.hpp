// The implementation of a GraphActor: its input, its options, and its partition as declared state.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "graph/load/graph_input.hpp"
#include "graph/partition.hpp"
#include "kernels/device_kernels.hpp"
#include "kernels/pull_layout.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy::engine {

class Graph final : public detail::Member {
 public:
  explicit Graph(Job* job);

  static Graph* of(GraphActor* job) { return job->graph_.get(); }

  /// Sets the partition and the job's edge columns. `load` reads the input as its options say.
  void build(const GraphNeeds& needs, const std::function<Partition(const GraphOptions&)>& load);

  const Partition& partition() const { return partition_; }
  detail::GhostLists& ghost_lists() { return ghost_lists_; }

  /// See `GraphActor::find_id`.
  std::optional<std::int64_t> find_id(std::string_view text) const;
  /// If ids are text: the first whose text is not before `text`, or one past the last.
  std::int64_t first_id_from(std::string_view text) const;

  /// Each is built when it is first asked for.
  const PullLayout& pull_layout();
  const DeviceLayout& device_layout();
  const Array<double>& out_weight_sums();

 private:
  GraphOptions options(const GraphNeeds& needs) const;
  void before_superstep(Step& step) override;
  void before_finish(Output& output) override;

  Input input_;
  Parameter<bool> undirected_;
  Parameter<bool> multigraph_;

  Partition partition_;
  std::vector<std::unique_ptr<detail::StateBase>> states_;
  detail::GhostLists ghost_lists_;
  std::optional<PullLayout> pull_layout_;
  std::optional<DeviceLayout> device_layout_;
  std::optional<Array<double>> out_weight_sums_;
};

}  // namespace understudy::engine
