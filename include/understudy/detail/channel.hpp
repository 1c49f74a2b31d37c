// Typed messages on top of untyped batches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/detail/padding.hpp"
#include "understudy/job.hpp"

namespace understudy::detail {

/// A member with a stream of batches of its own.
class ChannelBase : public Member {
 public:
  ChannelBase(Job* job, std::string name)
      : Member(job, std::move(name)),
        channel_(static_cast<std::uint32_t>(JobAccess::members(*job).size())) {}

 protected:
  std::uint32_t channel() const { return channel_; }

 private:
  std::uint32_t channel_;
};

/// The messages of one superstep, in their order, as a range.
template <class Message>
class Inbox {
 public:
  class Iterator {
   public:
    using value_type = Message;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const ReceivedBatch* batch) : batch_(batch) {}

    const Message& operator*() const {
      return *reinterpret_cast<const Message*>(batch_->bytes.data() + offset_);
    }
    // No batch of a channel is empty.
    Iterator& operator++() {
      offset_ += sizeof(Message);
      if (offset_ == batch_->bytes.size()) *this = Iterator(batch_ + 1);
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator&) const = default;

   private:
    const ReceivedBatch* batch_ = nullptr;
    std::size_t offset_ = 0;
  };

  explicit Inbox(std::span<const ReceivedBatch> batches) : batches_(batches) {}

  Iterator begin() const { return Iterator(batches_.data()); }
  Iterator end() const { return Iterator(batches_.data() + batches_.size()); }
  bool empty() const { return batches_.empty(); }
  std::size_t size() const {
    std::size_t bytes = 0;
    for (const ReceivedBatch& batch : batches_) bytes += batch.bytes.size();
    return bytes / sizeof(Message);
  }

 private:
  std::span<const ReceivedBatch> batches_;
};

/// Packs messages into batches, straight in the memory that their receivers will read.
template <class Message>
class Channel final : public ChannelBase {
  static_assert(std::is_trivially_copyable_v<Message> && !std::is_pointer_v<Message>,
                "a message must be trivially copyable: no pointers, strings or vectors");
  static_assert(sizeof(Message) <= Post::kMaxBatchBytes && alignof(Message) <= 64,
                "a message is at most 1 MiB, and aligned to at most 64 bytes");

 public:
  using ChannelBase::ChannelBase;

  void send(int to, const Message& message) {
    if (static_cast<std::size_t>(to) >= open_.size()) refuse(to);
    Open& open = open_[to];
    if (open.used == open.draft.bytes.size()) extend(open, to);
    std::byte* place = open.draft.bytes.data() + open.used;
    std::memcpy(place, &message, sizeof message);
    clear_padding(*reinterpret_cast<Message*>(place));
    open.used += sizeof message;
  }

  Inbox<Message> inbox() const {
    if (post_ == nullptr) throw FatalError("messages can be read only in a superstep");
    return Inbox<Message>(post_->received(channel()));
  }

 private:
  struct Open {
    Post::Draft draft;
    std::size_t used = 0;
  };

  // Most workers hear little from most others, so the first batch is small.
  static constexpr std::size_t kFirstBatchBytes = 2048;

  void before_superstep(Step& step) override {
    post_ = &step.post();
    open_.assign(job().workers(), Open{});
  }

  void after_superstep(Step& /*step*/) override {
    for (const Open& open : open_) {
      if (open.used != 0) post_->shorten(open.draft.index, open.used);
    }
    open_.clear();
    post_ = nullptr;
  }

  void extend(Open& open, int to) {
    const std::size_t room = open.used == 0 ? kFirstBatchBytes : Post::kMaxBatchBytes;
    const std::size_t count = std::max<std::size_t>(room / sizeof(Message), 1);
    open = {post_->draft(channel(), to, count * sizeof(Message)), 0};
  }

  [[noreturn]] void refuse(int to) const {
    if (post_ == nullptr) throw FatalError("messages can be sent only in a superstep");
    throw FatalError("a message was sent to worker " + std::to_string(to) +
                     ", but the run has workers 0 to " + std::to_string(open_.size() - 1));
  }

  Post* post_ = nullptr;
  std::vector<Open> open_;
};

}  // namespace understudy::detail
