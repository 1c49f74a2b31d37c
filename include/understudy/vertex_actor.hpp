// `VertexActor`: a job that is written as the program of one vertex, as in Pregel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "understudy/active_vertex.hpp"
#include "understudy/combiners.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy {

/// The base for vertex programs. It reads its graph as `GraphActor` does. Each vertex has a `Value`
/// of any storable type, and each edge an `EdgeValue`. `Combiner` is one of combiners.hpp.
///
///     struct Components : VertexActor<std::int64_t, std::int64_t, CombineMin> {
///       void compute(Vertex& vertex, Messages least) const override { ... }
///     };
///
/// A superstep calls `before_vertices`, and then `compute` for each active vertex: one that has not
/// halted, or has a message. After one that leaves none active comes a call of `next_phase`.
template <class Value, class Message, class Combiner = NoCombiner, class EdgeValue = double>
class VertexActor : public GraphActor {
  static_assert(std::is_trivially_copyable_v<Message> && std::is_copy_assignable_v<Message> &&
                    !std::is_pointer_v<Message>,
                "a message must be trivially copyable: no pointers, strings or vectors");
  static_assert(sizeof(Message) <= 65536, "a vertex's message is at most 64 KiB");
  static_assert(std::is_trivially_copyable_v<EdgeValue> && !std::is_pointer_v<EdgeValue>,
                "an edge's value must be trivially copyable: no pointers, strings or vectors");
  static_assert(std::is_same_v<Combiner, NoCombiner> ||
                    std::is_invocable_r_v<Message, Combiner, const Message&, const Message&>,
                "a combiner takes two messages and returns one (see understudy/combiners.hpp)");

 public:
  /// See active_vertex.hpp.
  using Vertex = ActiveVertex<Value, Message, Combiner, EdgeValue>;
  /// What a vertex was sent in the last superstep; with a combiner, at most one message. The order
  /// depends on the data and the number of workers alone.
  using Messages = std::span<const Message>;

  // Optimising these two would take a good part of the time that a job needs to compile.
  [[gnu::cold]] VertexActor() = default;
  [[gnu::cold]] ~VertexActor() override = default;

  /// One vertex's superstep. Calls run at once on several threads, which is why it is const: it
  /// reads the job's parameters, state and aggregates, and changes things only through `vertex`.
  virtual void compute(Vertex& vertex, Messages messages) const = 0;

  /// Called on every worker at the start of each superstep. It may read aggregates, change the
  /// job's `State` and log. If every worker calls `step.halt()`, the run ends here.
  virtual void before_vertices(Step& /*step*/) {}

  /// Called on every worker when all vertices have halted and no message is under way. It sees the
  /// aggregates of the phase's last superstep, as `finish` does. Returning true wakes every vertex
  /// for another phase. Every worker must give the same answer.
  virtual bool next_phase() { return false; }

  /// Writes the vertices' values if they are numbers. For any other `Value`, override it.
  void finish(Output& output) override {
    if constexpr (std::is_arithmetic_v<Value>) write_values(output, "value", std::identity{});
  }

  /// It calls the hooks above.
  void superstep(Step& step) final {
    if (*ended_) {
      throw FatalError(
          "only some workers ended the run: `next_phase` and `before_vertices` must make the same "
          "decision on every worker");
    }
    before_vertices(step);
    if (step.halted() || (step.number() != 0 && *busy_ == 0 && !start_phase(step))) {
      return end_run(step);
    }
    const std::int64_t number = step.number() - *phase_start_;
    if (step.number() == 0) values_->resize(own_vertices());
    const auto call = [this, number, values = values_->data()](auto& task, understudy::Vertex own,
                                                               Messages messages) {
      Vertex vertex(engine_, task, own, values[own].value, number);
      compute(vertex, messages);
      return vertex.halts_;
    };
    busy_.add(engine_.run(detail::StepAccess::batch_io(step), call) ? 1 : 0);
  }

 protected:
  /// As in `GraphActor`, and cheap enough for every call of `compute`.
  std::int64_t total_vertices() const {
    return static_cast<std::int64_t>(engine_.graph.ids.size());
  }

  /// Writes a row for each vertex: its id and `number(value)`, which may be a pointer to a member.
  template <class Number>
  void write_values(Output& output, std::string_view column, const Number& number) const {
    using Result = std::remove_cvref_t<std::invoke_result_t<Number, const Value&>>;
    static_assert(std::is_arithmetic_v<Result>, "write_values needs a number for each vertex");
    using Cell = std::conditional_t<std::is_floating_point_v<Result>, double, std::int64_t>;
    std::vector<Cell> cells(own_vertices(), static_cast<Cell>(0));
    for (std::size_t own = 0; own < values_->size(); ++own) {
      cells[own] = static_cast<Cell>(std::invoke(number, (*values_)[own].value));
    }
    output.write(column, {engine_.graph.ids.data() + engine_.graph.first, cells.size()}, cells);
  }

  /// Calls `visit(id, value)` for each of this worker's vertices, in the order of their ids. It is
  /// for `finish` and snapshots, to write what one number for each vertex cannot hold.
  template <class Visit>
  void for_each_value(const Visit& visit) const {
    const Value unset{};  // A run may end before any vertex has run.
    for (understudy::Vertex own = 0; own < engine_.graph.vertices; ++own) {
      visit(engine_.graph.id_of(own), values_->empty() ? unset : (*values_)[own].value);
    }
  }

 private:
  bool start_phase(const Step& step) {
    if (!next_phase()) return false;
    *phase_start_ = step.number();
    engine_.schedule.wake_all();
    return true;
  }

  // No vertex runs in this superstep, so `finish` is shown the aggregates of the one before.
  void end_run(Step& step) {
    step.halt();
    *ended_ = true;
    for (auto* aggregate : detail::JobAccess::all<detail::AggregateBase>(*this)) {
      aggregate->repeat(worker() == 0);
    }
  }

  detail::VertexEngine<Message, Combiner, EdgeValue> engine_{this};
  State<std::vector<detail::Boxed<Value>>> values_{this, "<vertex values>"};
  State<std::int64_t> phase_start_{this, "<phase start>"};
  State<bool> ended_{this, "<ended>"};
  Sum<std::int64_t> busy_{this, "<busy workers>"};
};

}  // namespace understudy
