// Broadcasts: the messages that vertices send along all of their edges.
//
// When a worker has many, each crosses once to each worker that needs it, and the receivers pull
// them over their in-edges. A batch covers a fixed run of the exports to its receiver: a bit for
// each, and then the messages of those whose bit is set. A worker's own stay where they are, as
// declared state, and it sends itself only a token.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "understudy/combiners.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/detail/vertex_graph.hpp"

namespace understudy::detail {

template <class Message, class Combiner>
class Broadcasts final : public ChannelBase {
 public:
  /// Whether `sum` serves in place of `for_each`.
  static constexpr bool kSummed =
      std::is_same_v<Combiner, CombineSum> &&
      (std::is_same_v<Message, double> || std::is_same_v<Message, float> ||
       std::is_same_v<Message, std::int64_t>);

  Broadcasts(GraphActor* job, const VertexGraph& graph)
      : ChannelBase(job, "<broadcasts>"),
        graph_(&graph),
        messages_(job, "<broadcast messages>"),
        made_(job, "<broadcasts made>") {}

  /// Holds a vertex's broadcast, unless it has made one in this superstep.
  bool hold(Vertex vertex, const Message& message) {
    if (made_.read()[vertex]) return false;
    made_.write()[vertex] = true;
    messages_.write()[vertex] = message;
    return true;
  }

  /// Takes it back, to be sent as direct messages. Null if there is none.
  const Message* withdraw(Vertex vertex) {
    return std::exchange(made_.write()[vertex], false) ? &messages_.read()[vertex] : nullptr;
  }

  /// Sends all that are held.
  void send(BatchIo& batch_io) const {
    batch_io.draft(channel(), job().worker(), 1).bytes[0] = std::byte{1};
    const View<const bool> made = made_.read();
    for (int to = 0; to < job().workers(); ++to) {
      const std::span<const Vertex> exports = graph_->exports[to];
      if (std::ranges::none_of(exports, [&](Vertex vertex) { return made[vertex]; })) continue;
      for (std::size_t first = 0; first < exports.size(); first += kRun) {
        send_run(batch_io, to, exports.subspan(first, std::min(kRun, exports.size() - first)));
      }
    }
  }

  /// Takes in the last superstep's, before any vertex can overwrite its own.
  void receive(const BatchIo& batch_io) {
    const std::span<const ReceivedBatch> batches = batch_io.received(channel());
    any_ = !batches.empty();
    if (!any_) return;
    all_ = true;
    for (int sender = 0; sender < job().workers(); ++sender) {
      const auto first = std::ranges::lower_bound(batches, sender, {}, &ReceivedBatch::sender);
      const auto end = std::ranges::upper_bound(batches, sender, {}, &ReceivedBatch::sender);
      receive_from(sender, {first, end});
    }
    if constexpr (kSummed) graph_->sum_over_in_edges<Message>(arrived_, sums_);
  }

  /// Whether any came.
  bool any() const { return any_; }

  /// Calls `visit(message)` for those that came along a vertex's in-edges, by their senders' ids.
  template <class Visit>
  void for_each(Vertex vertex, const Visit& visit) const {
    for (const std::uint32_t source : graph_->in_edges[vertex]) {
      if (all_ || present_[source]) visit(arrived_[source]);
    }
  }

  /// Their sum, or null if there are none.
  const Message* sum(Vertex vertex) const {
    const std::span<const std::uint32_t> sources = graph_->in_edges[vertex];
    const auto present = [this](std::uint32_t source) { return present_[source]; };
    return (all_ ? !sources.empty() : std::ranges::any_of(sources, present)) ? &sums_[vertex]
                                                                             : nullptr;
  }

 private:
  static constexpr std::size_t kRun = BatchIo::kMaxBatchBytes / 2 / sizeof(Message);

  TypeTag stored_type() const override { return tagged<Message, Combiner>("broadcasts"); }

  static std::size_t bitmap_bytes(std::size_t bits) { return chunk_count(bits, 512) * 64; }

  void before_prepare() override {
    const std::size_t sources = graph_->sources.items.size();
    present_ = Array<bool>(sources);
    if constexpr (kSummed) {
      slots_ = graph_->slots();
      sums_ = Array<Message>(graph_->vertices);
    }
    arrived_ = Array<Message>(kSummed ? graph_->slot_count() : sources);
  }

  void send_run(BatchIo& batch_io, int to, std::span<const Vertex> run) const {
    const std::size_t head = bitmap_bytes(run.size());
    const BatchIo::Draft draft = batch_io.draft(channel(), to, head + run.size() * sizeof(Message));
    std::memset(draft.bytes.data(), 0, head);
    auto* const words = reinterpret_cast<std::uint64_t*>(draft.bytes.data());
    auto* const packed = reinterpret_cast<Message*>(draft.bytes.data() + head);
    const View<const bool> made = made_.read();
    const View<const Message> messages = messages_.read();
    std::size_t count = 0;
    for (std::size_t first = 0; first < run.size(); first += 64) {
      std::uint64_t word = 0;
      for (std::size_t i = first; i < std::min(first + 64, run.size()); ++i) {
        if (!made[run[i]]) continue;
        word |= std::uint64_t{1} << (i - first);
        packed[count] = messages[run[i]];
        clear_padding(packed[count++]);
      }
      words[first / 64] = word;
    }
    batch_io.shorten(draft.index, head + count * sizeof(Message));
  }

  void receive_from(int sender, std::span<const ReceivedBatch> batches) {
    const std::size_t first = graph_->sources.offsets[sender];
    const std::size_t count = graph_->sources.size(sender);
    if (batches.empty()) {
      put(first, count, [](std::size_t /*place*/) -> const Message* { return nullptr; });
    } else if (sender == job().worker()) {
      put(first, count, [made = made_.write(), own = messages_.read()](std::size_t vertex) {
        return std::exchange(made[vertex], false) ? &own[vertex] : nullptr;
      });
    } else {
      for (std::size_t run = 0; run < batches.size(); ++run) {
        receive_run(first + run * kRun, std::min(kRun, count - run * kRun), batches[run].bytes);
      }
    }
  }

  void receive_run(std::size_t first, std::size_t count, std::span<const std::byte> bytes) {
    const auto* words = reinterpret_cast<const std::uint64_t*>(bytes.data());
    const auto* next = reinterpret_cast<const Message*>(bytes.data() + bitmap_bytes(count));
    put(first, count, [words, next](std::size_t place) mutable {
      return (words[place / 64] >> (place % 64) & 1U) != 0 ? next++ : nullptr;
    });
  }

  /// Sets `count` sources, in order, each to what `take(place)` points to or to nothing.
  template <class Take>
  void put(std::size_t first, std::size_t count, Take take) {
    Message* const arrived = arrived_.data();
    bool* const present = present_.data();
    for (std::size_t source = first; source < first + count; ++source) {
      const Message* message = take(source - first);
      present[source] = message != nullptr;
      if (message == nullptr && graph_->source_uses[source] != 0) all_ = false;
      if constexpr (kSummed) {
        arrived[slots_[source]] = message == nullptr ? 0 : *message;
      } else if (message != nullptr) {
        arrived[source] = *message;
      }
    }
  }

  const VertexGraph* graph_;
  HostVertexState<Message> messages_;
  HostVertexState<bool> made_;

  bool any_ = false;
  bool all_ = false;        ///< Whether one came along every in-edge.
  Array<bool> present_;     ///< By source number.
  Array<Message> arrived_;  ///< By source number, or if summed by slot.
  std::span<const std::uint32_t> slots_;
  Array<Message> sums_;
};

}  // namespace understudy::detail
