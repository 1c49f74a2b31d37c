// Direct messages: those of a VertexActor that each name their target. Sending and sorting them
// costs in proportion to their number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "understudy/combiners.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/detail/vertex_graph.hpp"

namespace understudy::detail {

template <class Message, class Combiner>
class VertexMessages final : public Member {
  static constexpr bool kCombines = !std::is_same_v<Combiner, NoCombiner>;

 public:
  struct Addressed {
    Message message;
    std::uint32_t target;  ///< An index.

    friend TypeTag type_tag(TypeOf<Addressed>) {
      return tagged<Message, Combiner>("vertex_message");
    }
  };

  VertexMessages(Job* job, const VertexGraph& graph)
      : Member(job, "<letters>"), graph_(&graph), channel_(job, "<letter channel>") {}

  /// With a combiner, the messages to one vertex leave as one, at `flush`.
  void send(const Addressed& addressed) {
    if constexpr (kCombines) {
      std::uint32_t& number = held_numbers_[addressed.target];
      if (number == 0) {
        held_.push_back(addressed);
        number = static_cast<std::uint32_t>(held_.size());
      } else {
        Message& held = held_[number - 1].message;
        held = Combiner{}(held, addressed.message);
      }
    } else {
      append(addressed);
    }
  }

  void flush() {
    for (const Addressed& addressed : held_) {
      append(addressed);
      held_numbers_[addressed.target] = 0;
    }
    held_.clear();
  }

  /// Sorts the last superstep's messages by target, and keeps the order of those to each.
  void receive() {
    for (const Vertex vertex : addressees_) boxes_[vertex] = {};
    addressees_.clear();
    const Inbox<Addressed> inbox = channel_.inbox();
    if (messages_.size() < inbox.size()) messages_ = Array<Message>(2 * inbox.size());
    if constexpr (kCombines) {
      combine(inbox);
    } else {
      sort(inbox);
    }
  }

  /// The vertices that have messages, each once.
  std::span<const Vertex> addressees() const { return addressees_; }

  std::span<const Message> to(Vertex vertex) const {
    if (addressees_.empty()) return {};
    return {messages_.data() + boxes_[vertex].first, boxes_[vertex].count};
  }

 private:
  struct Box {
    std::size_t first;
    std::size_t count;
  };

  void before_prepare() override {
    if constexpr (kCombines) held_numbers_ = Array<std::uint32_t>(graph_->ids.size());
    boxes_ = Array<Box>(graph_->vertices);
    addressees_.clear();
  }

  void append(const Addressed& addressed) {
    channel_.send(graph_->owner_of(addressed.target), addressed);
  }

  void combine(const Inbox<Addressed>& inbox) {
    for (const Addressed& addressed : inbox) {
      const Vertex vertex = addressed.target - graph_->first;
      Box& box = boxes_[vertex];
      if (box.count == 0) {
        box = {addressees_.size(), 1};
        addressees_.push_back(vertex);
        messages_[box.first] = addressed.message;
      } else {
        messages_[box.first] = Combiner{}(messages_[box.first], addressed.message);
      }
    }
  }

  void sort(const Inbox<Addressed>& inbox) {
    for (const Addressed& addressed : inbox) {
      const Vertex vertex = addressed.target - graph_->first;
      if (boxes_[vertex].count++ == 0) addressees_.push_back(vertex);
    }
    std::size_t next = 0;
    for (const Vertex vertex : addressees_) {
      boxes_[vertex].first = next;
      next += std::exchange(boxes_[vertex].count, 0);
    }
    for (const Addressed& addressed : inbox) {
      Box& box = boxes_[addressed.target - graph_->first];
      messages_[box.first + box.count++] = addressed.message;
    }
  }

  const VertexGraph* graph_;
  Channel<Addressed> channel_;

  std::vector<Addressed> held_;
  Array<std::uint32_t> held_numbers_;  ///< By index: its message in `held_`, from 1, or 0.

  std::vector<Vertex> addressees_;
  Array<Box> boxes_;  ///< By vertex: its part of `messages_`.
  Array<Message> messages_;
};

}  // namespace understudy::detail
