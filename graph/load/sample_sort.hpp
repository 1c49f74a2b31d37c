// The two halves of a sample sort between the workers. Each worker is the sorter of one range of
// values, and merges what all workers have seen in that range.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "graph/load/collectives.hpp"

namespace understudy::engine {

/// Where each sorter's items start among the ascending `items`, and then their end. A sample is
/// trivially copyable, and samples ascend with their items, though not strictly.
template <class Item, class SampleOf, class Less = std::less<>>
std::vector<std::uint64_t> group_by_sorter(const LoadGroup& group, std::span<const Item> items,
                                           const SampleOf& sample_of, const Less& less = {}) {
  using Sample = decltype(sample_of(items[0]));
  constexpr std::size_t kSamples = 64;
  std::vector<Sample> samples(std::min(kSamples, items.size()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = sample_of(items[i * items.size() / samples.size()]);
  }
  // One worker sorts the samples, and tells the others the first of each sorter.
  send_items<Sample>(group, 0, samples);
  samples = receive_all<Sample>(group);
  std::sort(samples.begin(), samples.end(), less);
  std::vector<Sample> firsts(samples.empty() ? 0 : group.workers);
  for (std::size_t sorter = 0; sorter < firsts.size(); ++sorter) {
    firsts[sorter] = samples[sorter * samples.size() / firsts.size()];
  }
  firsts = gather_all<Sample>(group, firsts);

  std::vector<std::uint64_t> offsets(group.workers + 1, items.size());
  for (int sorter = 0; sorter < group.workers && !items.empty(); ++sorter) {
    const Sample& first = firsts[sorter];
    const auto is_before = [&](const Item& item) { return less(sample_of(item), first); };
    offsets[sorter] = std::ranges::partition_point(items, is_before) - items.begin();
  }
  return offsets;
}

/// Calls `visit(index, is_new)` for the items of all groups, by ascending `value_of(index)`. Each
/// group ascends, and `is_new` says that the value differs from the one before.
template <class ValueOf, class Visit>
void merge_groups(std::span<const std::uint64_t> offsets, const ValueOf& value_of,
                  const Visit& visit) {
  using Value = decltype(value_of(0));
  using Front = std::pair<Value, std::size_t>;  // A value, and its group.
  std::priority_queue<Front, std::vector<Front>, std::greater<>> heads;
  std::vector<std::uint64_t> next(offsets.begin(), offsets.end());
  const auto offer = [&](std::size_t group) {
    if (next[group] < offsets[group + 1]) heads.emplace(value_of(next[group]), group);
  };
  for (std::size_t group = 0; group + 1 < offsets.size(); ++group) offer(group);
  for (std::optional<Value> last; !heads.empty();) {
    const auto [value, group] = heads.top();
    heads.pop();
    visit(next[group]++, std::exchange(last, value) != value);
    offer(group);
  }
}

}  // namespace understudy::engine
