// The implementation of a GraphActor: its input, its options, and its partition as declared state.
#pragma once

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

  GraphOptions options(const GraphNeeds& needs) const;

  const Partition& partition() const { return partition_; }
  void set_partition(Partition partition);

  /// Each is built when it is first asked for.
  const PullLayout& pull_layout();
  const DeviceLayout& device_layout();
  const Array<double>& out_weight_sums();

 private:
  void before_superstep(Step& step) override;
  void before_finish(Output& output) override;

  Input input_;
  Parameter<bool> undirected_;
  Parameter<bool> multigraph_;

  Partition partition_;
  std::vector<std::unique_ptr<detail::StateBase>> states_;
  std::optional<PullLayout> pull_layout_;
  std::optional<DeviceLayout> device_layout_;
  std::optional<Array<double>> out_weight_sums_;
};

}  // namespace understudy::engine
