// All-gather and all-to-all operations for loading. Every worker must make the same calls.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "graph/partition.hpp"
#include "understudy/step.hpp"

namespace understudy::engine {

/// A worker in the loading phase.
struct LoadGroup {
  Loading& loading;
  int worker;
  int workers;
};

template <class T>
std::span<const T> items_of(const ReceivedBatch& batch) {
  return {reinterpret_cast<const T*>(batch.bytes.data()), batch.bytes.size() / sizeof(T)};
}

/// Sends at most one batch of `items`, and none if there are none.
template <class T>
void send_items(const LoadGroup& group, int to, std::span<const T> items) {
  if (items.empty()) return;
  std::memcpy(group.loading.send(to, items.size_bytes()).data(), items.data(), items.size_bytes());
}

/// Ends the round, and returns the items that arrived, in the order of the workers.
template <class T>
std::vector<T> receive_all(const LoadGroup& group) {
  std::vector<T> all;
  for (const ReceivedBatch& batch : group.loading.exchange()) {
    std::ranges::copy(items_of<T>(batch), std::back_inserter(all));
  }
  return all;
}

/// Every worker's `items`, which fit one batch, in the order of the workers.
template <class T>
std::vector<T> gather_all(const LoadGroup& group, std::span<const T> items) {
  send_items(group, Loading::kEveryone, items);
  return receive_all<T>(group);
}

template <class T>
std::vector<T> gather_each(const LoadGroup& group, const T& item) {
  return gather_all(group, std::span(&item, 1));
}

/// Every worker's `items`, however many, grouped by worker.
template <class T>
Grouped<T> gather_long(const LoadGroup& group, std::span<const T> items) {
  constexpr std::size_t kPerRound = Loading::kMaxBatchBytes / sizeof(T);
  const std::vector<std::uint64_t> sizes = gather_each<std::uint64_t>(group, items.size());
  Grouped<T> all{Array<std::uint64_t>(sizes.size() + 1)};
  std::partial_sum(sizes.begin(), sizes.end(), all.offsets.begin() + 1);
  all.items = Array<T>(all.offsets[sizes.size()]);
  for (std::size_t done = 0, most = std::ranges::max(sizes); done < most; done += kPerRound) {
    const std::span<const T> left = items.subspan(std::min(done, items.size()));
    send_items(group, Loading::kEveryone, left.first(std::min(kPerRound, left.size())));
    for (const ReceivedBatch& batch : group.loading.exchange()) {
      std::ranges::copy(items_of<T>(batch), &all.items[all.offsets[batch.sender] + done]);
    }
  }
  return all;
}

/// Sends worker w the `items` from `offsets[w]` to `offsets[w + 1]`, and returns what arrived, by
/// sender. It works in rounds, so that a worker has at most a few megabytes in flight.
///
/// Each part's first batch starts with that part's size. A worker that needs further rounds sends
/// everyone a batch with only the size of its largest part.
template <class T>
Grouped<T> all_to_all(const LoadGroup& group, std::span<const std::uint64_t> offsets,
                      std::span<const T> items) {
  using Size = std::uint64_t;
  static_assert(alignof(T) <= sizeof(Size));
  const std::size_t per_round =
      (Loading::kMaxBatchBytes - sizeof(Size)) / sizeof(T) / (1 + group.workers / 8);
  const auto piece = [&](int to, std::size_t done) {
    const std::size_t first = std::min(offsets[to] + done, offsets[to + 1]);
    return items.subspan(first, std::min(per_round, offsets[to + 1] - first));
  };
  Size most = 0;
  for (int to = 0; to < group.workers; ++to) {
    const Size size = offsets[to + 1] - offsets[to];
    if (size == 0) continue;
    most = std::max(most, size);
    const std::span<const std::byte> bytes = std::as_bytes(piece(to, 0));
    std::byte* batch = group.loading.send(to, sizeof size + bytes.size()).data();
    std::memcpy(batch, &size, sizeof size);
    std::ranges::copy(bytes, batch + sizeof size);
  }
  if (most > per_round) send_items<Size>(group, Loading::kEveryone, {&most, 1});

  Grouped<T> received{Array<std::uint64_t>(group.workers + 1)};
  const std::span<const ReceivedBatch> first_round = group.loading.exchange();
  for (const ReceivedBatch& batch : first_round) {
    const Size size = items_of<Size>(batch).front();
    if (batch.bytes.size() == sizeof size) most = std::max(most, size);
    if (batch.bytes.size() > sizeof size) received.offsets[batch.sender + 1] = size;
  }
  std::partial_sum(received.offsets.begin(), received.offsets.end(), received.offsets.begin());
  received.items = Array<T>(received.offsets[group.workers]);
  for (const ReceivedBatch& batch : first_round) {
    std::ranges::copy(items_of<T>({batch.sender, batch.bytes.subspan(sizeof(Size))}),
                      received.items.data() + received.offsets[batch.sender]);
  }
  for (std::size_t done = per_round; done < most; done += per_round) {
    for (int to = 0; to < group.workers; ++to) send_items(group, to, piece(to, done));
    for (const ReceivedBatch& batch : group.loading.exchange()) {
      std::ranges::copy(items_of<T>(batch), &received.items[received.offsets[batch.sender] + done]);
    }
  }
  return received;
}

}  // namespace understudy::engine
