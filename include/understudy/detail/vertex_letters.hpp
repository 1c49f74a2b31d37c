// Letters: the messages of a VertexActor that each name their target. Sending and sorting them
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
class Letters final : public Member {
  static constexpr bool kCombines = !std::is_same_v<Combiner, NoCombiner>;

 public:
  struct Letter {
    Message message;
    std::uint32_t target;  ///< An index.

    friend TypeTag type_tag(TypeOf<Letter>) { return tagged<Message, Combiner>("vertex_message"); }
  };

  Letters(Job* job, const VertexGraph& graph)
      : Member(job, "<letters>"), graph_(&graph), channel_(job, "<letter channel>") {}

  /// With a combiner, the letters to one vertex leave as one, at `flush`.
  void send(const Letter& letter) {
    if constexpr (kCombines) {
      std::uint32_t& number = held_numbers_[letter.target];
      if (number == 0) {
        held_.push_back(letter);
        number = static_cast<std::uint32_t>(held_.size());
      } else {
        Message& held = held_[number - 1].message;
        held = Combiner{}(held, letter.message);
      }
    } else {
      post(letter);
    }
  }

  void flush() {
    for (const Letter& letter : held_) {
      post(letter);
      held_numbers_[letter.target] = 0;
    }
    held_.clear();
  }

  /// Sorts the last superstep's letters by target, and keeps the order of those to each.
  void receive() {
    for (const Vertex vertex : addressees_) boxes_[vertex] = {};
    addressees_.clear();
    const Inbox<Letter> inbox = channel_.inbox();
    if (messages_.size() < inbox.size()) messages_ = Array<Message>(2 * inbox.size());
    if constexpr (kCombines) {
      combine(inbox);
    } else {
      sort(inbox);
    }
  }

  /// The vertices that have letters, each once.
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

  void post(const Letter& letter) { channel_.send(graph_->owner_of(letter.target), letter); }

  void combine(const Inbox<Letter>& inbox) {
    for (const Letter& letter : inbox) {
      const Vertex vertex = letter.target - graph_->first;
      Box& box = boxes_[vertex];
      if (box.count == 0) {
        box = {addressees_.size(), 1};
        addressees_.push_back(vertex);
        messages_[box.first] = letter.message;
      } else {
        messages_[box.first] = Combiner{}(messages_[box.first], letter.message);
      }
    }
  }

  void sort(const Inbox<Letter>& inbox) {
    for (const Letter& letter : inbox) {
      const Vertex vertex = letter.target - graph_->first;
      if (boxes_[vertex].count++ == 0) addressees_.push_back(vertex);
    }
    std::size_t next = 0;
    for (const Vertex vertex : addressees_) {
      boxes_[vertex].first = next;
      next += std::exchange(boxes_[vertex].count, 0);
    }
    for (const Letter& letter : inbox) {
      Box& box = boxes_[letter.target - graph_->first];
      messages_[box.first + box.count++] = letter.message;
    }
  }

  const VertexGraph* graph_;
  Channel<Letter> channel_;

  std::vector<Letter> held_;
  Array<std::uint32_t> held_numbers_;  ///< By index: its letter in `held_`, from 1, or 0.

  std::vector<Vertex> addressees_;
  Array<Box> boxes_;  ///< By vertex: its part of `messages_`.
  Array<Message> messages_;
};

}  // namespace understudy::detail
