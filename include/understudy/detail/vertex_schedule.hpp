// Which vertices a superstep visits: all, if many are active, and otherwise only the active ones.
//
// The choice depends on declared state and the mailbox alone, so a restored worker makes the same.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "understudy/detail/vertex_graph.hpp"

namespace understudy::detail {

class VertexSchedule final : public Member {
 public:
  explicit VertexSchedule(GraphActor* job)
      : Member(job, "<schedule>"), halted_(job, "<halted vertices>") {}

  View<bool> halted() { return halted_.write(); }

  void wake_all() {
    for (std::size_t vertex = 0; vertex < vertices(); ++vertex) halted()[vertex] = false;
    awake_ = vertices();
    everyone_ = true;
  }

  /// Adds `addressees` to the vertices that are awake, or takes `everyone`.
  void plan(std::span<const Vertex> addressees, bool everyone) {
    if (everyone || (awake_ + addressees.size()) * kMany >= vertices()) {
      everyone_ = true;
      return;
    }
    // Only the last superstep's vertices can be awake, and that superstep has paid for this pass.
    const View<const bool> halted = halted_.read();
    spare_.clear();
    for (std::size_t place = 0; place < size(); ++place) {
      if (!halted[(*this)[place]]) spare_.push_back((*this)[place]);
    }
    for (const Vertex vertex : addressees) {
      if (halted[vertex]) spare_.push_back(vertex);
    }
    sort_vertices(spare_);
    listed_.swap(spare_);
    everyone_ = false;
  }

  /// The vertices of the plan, ascending.
  std::size_t size() const { return everyone_ ? vertices() : listed_.size(); }
  Vertex operator[](std::size_t place) const {
    return everyone_ ? static_cast<Vertex>(place) : listed_[place];
  }

  /// How many have not halted after this superstep.
  void set_awake(std::size_t count) { awake_ = count; }

 private:
  static constexpr std::size_t kMany = 16;

  std::size_t vertices() const { return halted_.read().size(); }

  void before_prepare() override {
    awake_ = 0;
    for (std::size_t vertex = 0; vertex < vertices(); ++vertex) awake_ += halted()[vertex] ? 0 : 1;
    everyone_ = true;
  }

  VertexState<bool> halted_;
  std::size_t awake_ = 0;
  bool everyone_ = true;
  std::vector<Vertex> listed_;
  std::vector<Vertex> spare_;
};

}  // namespace understudy::detail
