#include "actors/job/batch_buffers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/job/batch_bundles.hpp"
#include "base/checksum.hpp"
#include "base/process/memory_limits.hpp"
#include "base/process/process_limits.hpp"
#include "base/streaming_copy.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// Free memory is checked whenever a round's batches exceed the previous peak by `kGrowthBytes`.
// Otherwise the kernel would grant the allocation, and kill a process later.
constexpr std::uint64_t kGrowthBytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t kSpareBytes = 4 * kGrowthBytes;

// A draft of up to this size often ends nearly empty, so it enters the log only when it is sent.
constexpr std::size_t kCopiedDraftBytes = 2048;

// Empty if there is none. A small cgroup could never spare the full amount.
std::string nearly_reached_limit() {
  for (const MemoryLimit& limit : memory_limits()) {
    if (limit.available_bytes < std::min(kSpareBytes, limit.bytes / 4)) return limit.name;
  }
  return "";
}

bool is_among(std::uint32_t channel, BatchBuffers::Channels channels) {
  return channels == nullptr || std::ranges::count(*channels, channel) != 0;
}

}  // namespace

BatchBuffers::Draft BatchBuffers::draft(std::uint32_t channel, int to, std::size_t bytes) {
  if (to != kEveryone && static_cast<std::uint32_t>(to) >= workers_) {
    throw FatalError(fmt::format("a batch was sent to worker {}, but the run has workers 0 to {}",
                                 to, workers_ - 1));
  }
  if (bytes > kMaxBatchBytes) {
    throw FatalError(fmt::format("a batch holds at most {} bytes, not {}", kMaxBatchBytes, bytes));
  }
  Pending draft{workers_ == 1 ? self_ : to, channel};
  allocate(draft, bytes);
  drafts_.push_back(std::move(draft));
  return {drafts_.size() - 1, drafts_.back().room.bytes};
}

BatchBuffers::Draft BatchBuffers::draft_copy(std::uint32_t channel, int to,
                                             std::span<const std::byte> bytes) {
  const Draft made = draft(channel, to, bytes.size());
  streaming_copy(bytes, made.bytes.data());
  return made;
}

void BatchBuffers::allocate(Pending& draft, std::size_t bytes) {
  std::string limit;
  drafted_bytes_ += bytes;
  try {
    if (drafted_bytes_ >= most_drafted_bytes_ + kGrowthBytes) {
      most_drafted_bytes_ = drafted_bytes_;
      limit = nearly_reached_limit();
      if (!limit.empty()) throw std::bad_alloc();
    }
    if (draft.to == self_ || bytes <= kCopiedDraftBytes) {
      draft.outside = pool_.allocate(bytes);
      draft.room = {draft.outside.writable_bytes()};
    } else {
      draft.room = rounds_->allocate(bytes, false);
    }
  } catch (const std::bad_alloc&) {
    if (drafted_bytes_ < kGrowthBytes) throw;
    if (limit.empty()) limit = address_space_limit();
    throw FatalError(
        fmt::format("the mailboxes of one superstep do not fit in memory{}: this worker has sent "
                    "{} MB to them. Combine messages, or spread them over more supersteps",
                    limit.empty() ? "" : ", within " + limit, drafted_bytes_ / 1'000'000));
  }
}

void BatchBuffers::shorten(std::size_t index, std::size_t bytes) {
  Pending& draft = drafts_.at(index);
  bytes = std::min(bytes, draft.room.bytes.size());
  if (draft.outside.size() == 0) return rounds_->shrink(draft.room, bytes);
  draft.outside.shorten(bytes);
  draft.room.bytes = draft.outside.writable_bytes();
}

std::span<const ReceivedBatch> BatchBuffers::received(std::uint32_t channel) const {
  const auto found = received_.find(channel);
  return found == received_.end() ? std::span<const ReceivedBatch>() : found->second;
}

bool BatchBuffers::has_drafts_outside(const std::vector<std::uint32_t>& channels) const {
  return std::ranges::any_of(drafts_, [&](const Pending& draft) {
    return !draft.collected && !is_among(draft.channel, &channels);
  });
}

// The drafts of other channels keep their indices.
std::span<const OutgoingBatch> BatchBuffers::collect(Channels channels) {
  outgoing_.clear();
  own_.clear();
  for (Pending& draft : drafts_) {
    if (draft.collected || !is_among(draft.channel, channels)) continue;
    draft.collected = true;
    if (draft.to == self_) {
      own_.emplace_back(Batch{draft.channel, std::move(draft.outside)});
      continue;
    }
    if (draft.outside.size() != 0) {
      draft.room = rounds_->allocate(draft.outside.size(), false);
      std::ranges::copy(draft.outside.bytes(), draft.room.bytes.begin());
    }
    if (draft.to == kEveryone) own_.emplace_back();
    outgoing_.push_back({static_cast<std::uint32_t>(draft.to), draft.channel, draft.room});
  }
  while (!drafts_.empty() && drafts_.back().collected) drafts_.pop_back();
  drafted_bytes_ = 0;
  bundle_if_many(outgoing_, *rounds_);
  return outgoing_;
}

std::uint64_t BatchBuffers::own_digest() const {
  std::uint64_t digest = 0;
  for (const std::optional<Batch>& batch : own_) {
    if (batch) digest = checksum(batch->payload.bytes(), digest + batch->channel);
  }
  return digest;
}

void BatchBuffers::deliver(Channels channels, Share::Use use, Mailbox mailbox) {
  for (auto& [sender, batches] : mailbox) unbundle(batches);
  if (!own_.empty()) {
    Batches& from_self = mailbox[WorkerId(self_)];
    Batches logged = std::exchange(from_self, {});
    std::size_t taken = 0;
    for (std::optional<Batch>& batch : own_) {
      from_self.push_back(std::move(batch ? *batch : logged.at(taken++)));
    }
    own_.clear();
  }
  for (auto& [channel, batches] : received_) {
    if (is_among(channel, channels)) batches.clear();
  }
  if (use == Share::Use::kWholeSuperstep) mailboxes_ = {};
  Mailbox& kept = mailboxes_.at(static_cast<std::size_t>(use));
  kept = std::move(mailbox);
  for (const auto& [sender, batches] : kept) {
    for (const Batch& batch : batches) {
      received_[batch.channel].push_back({static_cast<int>(sender.value), batch.payload.bytes()});
    }
  }
}

}  // namespace understudy::engine
