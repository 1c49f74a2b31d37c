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
      : Member(job, std::move(name)), channel_(++JobAccess::channels(*job)) {}

  std::uint32_t channel() const { return channel_; }

  /// Whether `Step::sync` delivers its batches. If so, it completes its drafts.
  virtual bool flush_for_sync() { return false; }

 private:
  std::uint32_t channel_;
};

/// A channel that serves all workers at once. Its batches do not keep a run going.
class Collective : public ChannelBase {
 public:
  using ChannelBase::ChannelBase;

  /// Before every superstep, and before the job's `finish`.
  virtual void receive(const BatchIo& batch_io) = 0;
  /// After a superstep. If it returns true, its drafts are delivered in a round of their own.
  virtual bool scatters() const { return false; }
  /// After a superstep, and after that extra round if any collective has asked for one.
  virtual void send(BatchIo& batch_io, bool relayed) = 0;

 protected:
  void require_nothing_added(bool empty) const {
    if (!empty) throw FatalError("'" + name() + "' can be added to only in a superstep");
  }

  /// Sends any number of bytes, in batches of whole multiples of 64 but for the last.
  void send_bytes(BatchIo& batch_io, int to, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const std::size_t size = std::min(bytes.size(), BatchIo::kMaxBatchBytes);
      batch_io.draft_copy(channel(), to, bytes.first(size));
      bytes = bytes.subspan(size);
    }
  }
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

  /// Those that one worker sent.
  Inbox from(int worker) const {
    const auto [first, last] =
        std::equal_range(batches_.begin(), batches_.end(), ReceivedBatch{worker, {}},
                         [](const auto& a, const auto& b) { return a.sender < b.sender; });
    return Inbox({first, last});
  }

  /// Copies all of them to `size()` places from `target` on.
  void copy_to(Message* target) const {
    for (const ReceivedBatch& batch : batches_) {
      std::memcpy(static_cast<void*>(target), batch.bytes.data(), batch.bytes.size());
      target += batch.bytes.size() / sizeof(Message);
    }
  }

 private:
  std::span<const ReceivedBatch> batches_;
};

/// Packs messages into batches, straight in the memory that their receivers will read.
template <class Message, bool kFollowsSync = false>
class Channel final : public ChannelBase {
  static_assert(std::is_trivially_copyable_v<Message> && !std::is_pointer_v<Message>,
                "a message must be trivially copyable: no pointers, strings or vectors");
  static_assert(sizeof(Message) <= BatchIo::kMaxBatchBytes, "a message is at most 1 MiB");
  static_assert(alignof(Message) <= 64, "a message is aligned to at most 64 bytes");

 public:
  using ChannelBase::ChannelBase;

  void send(int to, const Message& message) {
    if (static_cast<std::size_t>(to) >= open_.size()) refuse(to);
    Open& open = open_[to];
    if (open.used == open.draft.bytes.size()) extend(open, to, 1);
    append(open, {&message, 1});
  }

  void send(int to, std::span<const Message> messages) {
    if (static_cast<std::size_t>(to) >= open_.size()) refuse(to);
    fill(open_[to], to, messages);
  }

  void send_to_all(const Message& message) { send_to_all(std::span(&message, 1)); }

  void send_to_all(std::span<const Message> messages) {
    if (batch_io_ == nullptr) refuse(0);
    if (messages.size_bytes() <= kFirstBatchBytes) {
      for (int to = 0; to < job().workers(); ++to) send(to, messages);
      return;
    }
    // All receivers share one copy, which must come after what each has been sent so far.
    for (Open& open : open_) close(open);
    Open shared;
    fill(shared, BatchIo::kEveryone, messages);
    close(shared);
  }

  Inbox<Message> inbox() const {
    if (batch_io_ == nullptr) throw FatalError("messages can be read only in a superstep");
    return Inbox<Message>(batch_io_->received(channel()));
  }

 private:
  struct Open {
    BatchIo::Draft draft;
    std::size_t used = 0;
  };

  // Most workers hear little from most others, so the first batch is small, and each further one
  // is only so many times as large as the last.
  static constexpr std::size_t kFirstBatchBytes = 2048;
  static constexpr std::size_t kGrowth = 2;

  TypeTag stored_type() const override { return tagged<Message>("channel"); }
  std::size_t value_bytes() const override { return sizeof(Message); }

  void before_superstep(Step& step) override {
    batch_io_ = &StepAccess::batch_io(step);
    open_.assign(job().workers(), Open{});
  }

  bool flush_for_sync() override {
    if constexpr (kFollowsSync) {
      for (Open& open : open_) close(open);
    }
    return kFollowsSync;
  }

  void after_superstep(Step& /*step*/) override {
    for (Open& open : open_) close(open);
    open_.clear();
    batch_io_ = nullptr;
  }

  void extend(Open& open, int to, std::size_t wanted) {
    constexpr std::size_t kMost = BatchIo::kMaxBatchBytes / sizeof(Message);
    const std::size_t bytes = std::max(kFirstBatchBytes, kGrowth * open.used);
    const std::size_t count = std::min(std::max(bytes / sizeof(Message), wanted), kMost);
    open = {batch_io_->draft(channel(), to, count * sizeof(Message)), 0};
  }

  static void append(Open& open, std::span<const Message> messages) {
    auto* place = reinterpret_cast<Message*>(open.draft.bytes.data() + open.used);
    std::memcpy(static_cast<void*>(place), messages.data(), messages.size_bytes());
    for (std::size_t i = 0; i < messages.size(); ++i) clear_padding(place[i]);
    open.used += messages.size_bytes();
  }

  void fill(Open& open, int to, std::span<const Message> messages) {
    while (!messages.empty()) {
      if (open.used == open.draft.bytes.size()) extend(open, to, messages.size());
      const std::size_t room = (open.draft.bytes.size() - open.used) / sizeof(Message);
      const std::size_t count = std::min(room, messages.size());
      append(open, messages.first(count));
      messages = messages.subspan(count);
    }
  }

  void close(Open& open) {
    if (open.used != 0) batch_io_->shorten(open.draft.index, open.used);
    open = {};
  }

  [[noreturn, gnu::cold]] void refuse(int to) const {
    if (batch_io_ == nullptr) throw FatalError("messages can be sent only in a superstep");
    throw FatalError(
        joined({"a message was sent to worker ", std::to_string(to),
                ", but the run has workers 0 to ", std::to_string(job().workers() - 1)}));
  }

  BatchIo* batch_io_ = nullptr;
  std::vector<Open> open_;
};

}  // namespace understudy::detail
