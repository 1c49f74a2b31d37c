// One superstep of a VertexActor's vertices.
//
// The active vertices are cut into tasks of a fixed length, which run on the kernel threads. A task
// writes only to its own vertices and to its own record, and the records are then taken in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "understudy/detail/vertex_broadcasts.hpp"
#include "understudy/detail/vertex_edges.hpp"
#include "understudy/detail/vertex_messages.hpp"
#include "understudy/detail/vertex_schedule.hpp"
#include "understudy/detail/vertex_totals.hpp"

namespace understudy::detail {

/// Keeps `bool` from std::vector's packed form, which threads cannot share.
template <class T>
struct Boxed {
  T value{};

  friend TypeTag type_tag(TypeOf<Boxed>) { return tagged<T>("boxed"); }
};

template <class T, std::enable_if_t<!Plain<T>, int> = 0>
void save(Writer& out, const Boxed<T>& boxed) {
  out(boxed.value);
}

template <class T, std::enable_if_t<!Plain<T>, int> = 0>
void load(Reader& in, Boxed<T>& boxed) {
  in(boxed.value);
}

template <class Message, class Combiner, class EdgeValue>
class VertexEngine {
 public:
  struct alignas(64) Task {
    std::vector<typename VertexMessages<Message, Combiner>::Addressed> direct_messages;
    std::vector<EdgeChange<EdgeValue>> changes;
    VertexTotals totals;
    std::size_t broadcast_edges = 0;
    std::size_t awake = 0;
  };

  [[gnu::cold]] explicit VertexEngine(GraphActor* job)
      : graph(job),
        edges(job, graph),
        broadcasts(job, graph),
        schedule(job),
        direct_messages_(job, graph) {}
  [[gnu::cold]] ~VertexEngine() = default;

  /// Calls `compute(task, vertex, messages)`, which returns whether the vertex halts, for each that
  /// is active. Returns whether any is left awake or has sent a message.
  template <class Compute>
  bool run(BatchIo& batch_io, const Compute& compute) {
    direct_messages_.receive();
    broadcasts.receive(batch_io);
    schedule.plan(direct_messages_.addressees(), broadcasts.any());
    const std::size_t count = chunk_count(schedule.size(), kTaskVertices);
    if (tasks_.size() < count) tasks_.resize(count);
    parallel_chunks(schedule.size(), kTaskVertices, [&](std::size_t begin, std::size_t end) {
      run_task(tasks_[begin / kTaskVertices], begin, end, compute);
    });
    return conclude(batch_io, {tasks_.data(), count});
  }

  VertexGraph graph;
  VertexEdges<EdgeValue> edges;
  Broadcasts<Message, Combiner> broadcasts;
  VertexSchedule schedule;

 private:
  static constexpr std::size_t kTaskVertices = 2048;
  // Pulling over an edge costs about this much less than a direct message does.
  static constexpr std::size_t kDirectMessageCost = 6;

  using Gathered = std::conditional_t<std::is_same_v<Combiner, NoCombiner>,
                                      std::vector<Boxed<Message>>, std::optional<Message>>;

  template <class Compute>
  void run_task(Task& task, std::size_t begin, std::size_t end, const Compute& compute) {
    const View<bool> halted = schedule.halted();
    Gathered gathered;
    std::size_t awake = 0;
    for (std::size_t place = begin; place < end; ++place) {
      const Vertex vertex = schedule[place];
      std::span<const Message> messages = direct_messages_.to(vertex);
      if (broadcasts.any()) messages = gather(vertex, messages, gathered);
      if (halted[vertex] && messages.empty()) continue;
      const bool halts = compute(task, vertex, messages);
      halted[vertex] = halts;
      awake += halts ? 0 : 1;
    }
    task.awake = awake;
  }

  /// A vertex's broadcasts and then its direct messages, in one run or combined.
  std::span<const Message> gather(Vertex vertex, std::span<const Message> direct_messages,
                                  Gathered& gathered) const {
    if constexpr (std::is_same_v<Combiner, NoCombiner>) {
      gathered.clear();
      broadcasts.for_each(vertex, [&](const Message& message) { gathered.push_back({message}); });
      if (gathered.empty()) return direct_messages;
      for (const Message& addressed : direct_messages) gathered.push_back({addressed});
      return {&gathered.front().value, gathered.size()};
    } else if constexpr (Broadcasts<Message, Combiner>::kSummed) {
      const Message* sum = broadcasts.sum(vertex);
      if (sum == nullptr) return direct_messages;
      return {direct_messages.empty() ? sum : &gathered.emplace(*sum + direct_messages.front()), 1};
    } else {
      std::optional<Message> total;
      const auto fold = [&](const Message& message) {
        total = total ? Combiner{}(*total, message) : message;
      };
      broadcasts.for_each(vertex, fold);
      if (!total) return direct_messages;
      if (!direct_messages.empty()) fold(direct_messages.front());
      return {&gathered.emplace(*total), 1};
    }
  }

  bool conclude(BatchIo& batch_io, std::span<Task> tasks) {
    std::size_t awake = 0;
    std::size_t broadcast_edges = 0;
    bool any_direct_messages = false;
    for (Task& task : tasks) {
      awake += task.awake;
      broadcast_edges += std::exchange(task.broadcast_edges, 0);
      any_direct_messages = any_direct_messages || !task.direct_messages.empty();
      for (const auto& addressed : task.direct_messages) direct_messages_.send(addressed);
      task.direct_messages.clear();
      edges.apply(task.changes);
      task.changes.clear();
      task.totals.hand_over();
    }
    if (broadcast_edges != 0) send_broadcasts(batch_io, broadcast_edges);
    direct_messages_.flush();
    schedule.set_awake(awake);
    return awake != 0 || broadcast_edges != 0 || any_direct_messages;
  }

  void send_broadcasts(BatchIo& batch_io, std::size_t broadcast_edges) {
    const std::size_t pulled = graph.in_edges.items.size() + graph.vertices;
    if (broadcast_edges * kDirectMessageCost >= pulled) return broadcasts.send(batch_io);
    for (std::size_t place = 0; place < schedule.size(); ++place) {
      const Vertex vertex = schedule[place];
      if (const Message* message = broadcasts.withdraw(vertex)) {
        for (const std::uint32_t to : graph.out_edges[vertex]) {
          direct_messages_.send({*message, graph.sources.items[to]});
        }
      }
    }
  }

  VertexMessages<Message, Combiner> direct_messages_;
  std::vector<Task> tasks_;
};

}  // namespace understudy::detail
