#include "actors/runtime/batch_buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "base/checksum.hpp"
#include "base/process/memory_limits.hpp"
#include "base/process/process_limits.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// Free memory is checked whenever a round's batches exceed the previous peak by `kGrowthBytes`.
// Otherwise the kernel would grant the allocation, and kill a process later.
constexpr std::uint64_t kGrowthBytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t kSpareBytes = 4 * kGrowthBytes;

// Empty if there is none. A small cgroup could never spare the full amount.
std::string nearly_reached_limit() {
  for (const MemoryLimit& limit : memory_limits()) {
    if (limit.available_bytes < std::min(kSpareBytes, limit.bytes / 4)) return limit.name;
  }
  return "";
}

}  // namespace

BatchBuffers::BatchBuffers(std::vector<bool> maps_batches)
    : maps_batches_(std::move(maps_batches)),
      anyone_maps_(std::ranges::count(maps_batches_, true) > 0) {}

BatchBuffers::Draft BatchBuffers::draft(std::uint32_t channel, int to, std::size_t bytes) {
  if (to != kEveryone && static_cast<std::size_t>(to) >= maps_batches_.size()) {
    throw FatalError(fmt::format("a batch was sent to worker {}, but the run has workers 0 to {}",
                                 to, maps_batches_.size() - 1));
  }
  if (bytes > kMaxBatchBytes) {
    throw FatalError(fmt::format("a batch holds at most {} bytes, not {}", kMaxBatchBytes, bytes));
  }
  drafts_.push_back({to, {channel, allocate(to, bytes)}});
  return {drafts_.size() - 1, drafts_.back().batch.payload.writable_bytes()};
}

Payload BatchBuffers::allocate(int to, std::size_t bytes) {
  const bool shared = to == kEveryone ? anyone_maps_ : maps_batches_[to];
  std::string limit;
  drafted_bytes_ += bytes;
  try {
    if (drafted_bytes_ >= most_drafted_bytes_ + kGrowthBytes) {
      most_drafted_bytes_ = drafted_bytes_;
      limit = nearly_reached_limit();
      if (!limit.empty()) throw std::bad_alloc();
    }
    return (shared ? shared_pool_ : private_pool_).allocate(bytes);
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
  Addressed& draft = drafts_.at(index);
  Payload& payload = draft.batch.payload;
  const std::size_t drafted = payload.size();
  payload.shorten(std::min(bytes, drafted));
  // A batch may be retained until the next checkpoint, so it must not keep a much larger slot.
  if (2 * payload.size() > payload.capacity()) return;
  drafted_bytes_ -= std::min<std::uint64_t>(drafted, drafted_bytes_);
  Payload fitted = allocate(draft.to, payload.size());
  std::ranges::copy(payload.bytes(), fitted.writable_bytes().begin());
  payload = std::move(fitted);
}

std::span<const ReceivedBatch> BatchBuffers::received(std::uint32_t channel) const {
  const auto found = received_.find(channel);
  return found == received_.end() ? std::span<const ReceivedBatch>() : found->second;
}

void BatchBuffers::open(Mailbox mailbox) {
  mailbox_ = std::move(mailbox);
  for (const auto& [sender, batches] : mailbox_) {
    for (const Batch& batch : batches) {
      received_[batch.channel].push_back({static_cast<int>(sender.value), batch.payload.bytes()});
    }
  }
}

std::uint64_t BatchBuffers::digest(std::uint64_t seed) const {
  for (const auto& [to, batch] : drafts_) {
    const std::array<std::uint64_t, 3> entry{static_cast<std::uint64_t>(to), batch.channel,
                                             checksum(batch.payload.bytes())};
    seed = checksum(std::as_bytes(std::span(entry)), seed);
  }
  return seed;
}

Outbox BatchBuffers::close() {
  Outbox outbox;
  for (const auto& [to, batch] : drafts_) {
    const auto first = static_cast<std::uint32_t>(to == kEveryone ? 0 : to);
    const std::size_t end = to == kEveryone ? maps_batches_.size() : first + 1;
    for (WorkerId receiver(first); receiver.value < end; receiver = receiver.next()) {
      outbox[receiver].push_back(batch);
      sent_bytes_ += batch.payload.size();
    }
  }
  drafts_.clear();
  drafted_bytes_ = 0;
  for (auto& [channel, batches] : received_) batches.clear();
  mailbox_.clear();
  return outbox;
}

void BatchBuffers::retire() {
  private_pool_.retire();
  shared_pool_.retire();
}

}  // namespace understudy::engine
