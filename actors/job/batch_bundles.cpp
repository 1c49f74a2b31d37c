#include "actors/job/batch_bundles.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "understudy/detail/batch_io.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostUnbundled = std::size_t{1} << 15U;
constexpr std::uint32_t kBundleChannel = UINT32_MAX;
constexpr std::size_t kMostBundleBytes = detail::BatchIo::kMaxBatchBytes + kCacheLine;

/// In a bundle, each batch follows a cache line that starts with this.
struct BundledBatch {
  std::uint64_t order = 0;
  std::uint32_t channel = 0;
  std::uint32_t size = 0;
};

std::size_t bundled_size(std::size_t bytes) { return kCacheLine + round_up(bytes, kCacheLine); }

Room pack(std::span<const OutgoingBatch> batches, std::span<const std::size_t> chosen,
          std::size_t bytes, Rounds& rounds) {
  const Room bundle = rounds.allocate(bytes, false);
  std::ranges::fill(bundle.bytes, std::byte{0});
  std::byte* next = bundle.bytes.data();
  for (const std::size_t order : chosen) {
    const auto& [to, channel, room] = batches[order];
    const BundledBatch head{order, channel, static_cast<std::uint32_t>(room.bytes.size())};
    std::memcpy(next, &head, sizeof head);
    std::ranges::copy(room.bytes, next + kCacheLine);
    next += bundled_size(head.size);
    LogWriter::discard(room);
  }
  return bundle;
}

}  // namespace

void bundle_if_many(std::vector<OutgoingBatch>& batches, Rounds& rounds) {
  if (batches.size() <= kMostUnbundled) return;
  std::map<std::uint32_t, std::vector<std::size_t>> by_receiver;
  for (std::size_t order = 0; order < batches.size(); ++order) {
    by_receiver[batches[order].to].push_back(order);
  }
  std::vector<OutgoingBatch> bundles;
  for (const auto& [to, orders] : by_receiver) {
    for (std::span rest(orders); !rest.empty();) {
      std::size_t count = 0;
      std::size_t bytes = 0;
      for (; count < rest.size(); ++count) {
        const std::size_t more = bundled_size(batches[rest[count]].room.bytes.size());
        if (bytes + more > kMostBundleBytes) break;
        bytes += more;
      }
      bundles.push_back({to, kBundleChannel, pack(batches, rest.first(count), bytes, rounds)});
      rest = rest.subspan(count);
    }
  }
  batches = std::move(bundles);
}

void unbundle(Batches& batches) {
  if (batches.empty() || batches.front().channel != kBundleChannel) return;
  std::map<std::uint64_t, Batch> in_order;
  for (const Batch& bundle : std::exchange(batches, {})) {
    BundledBatch head;
    for (std::size_t at = 0; at < bundle.payload.size(); at += bundled_size(head.size)) {
      std::memcpy(static_cast<void*>(&head), &bundle.payload.bytes()[at], sizeof head);
      in_order[head.order] = {head.channel, bundle.payload.part(at + kCacheLine, head.size)};
    }
  }
  for (auto& [order, batch] : in_order) batches.push_back(std::move(batch));
}

}  // namespace understudy::engine
