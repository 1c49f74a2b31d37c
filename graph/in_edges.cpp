#include "graph/in_edges.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/radix_sort.hpp"
#include "understudy/detail/parallel.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::uint64_t kBucketEdges = std::uint64_t{1} << 15;
constexpr std::size_t kRunEdges = std::size_t{1} << 18;

unsigned row_bits_for(std::span<const std::uint64_t> room, unsigned source_bits) {
  const std::uint64_t mean_row = room.back() / room.size() + 1;
  return std::min(32 - source_bits, static_cast<unsigned>(std::bit_width(kBucketEdges / mean_row)));
}

}  // namespace

InEdgeBuilder::InEdgeBuilder(std::span<const std::uint64_t> room, Partition& partition, int worker)
    : partition_(partition),
      worker_(worker),
      first_index_(partition.cuts[worker]),
      source_bits_(std::bit_width(partition.cuts.end()[-1])),
      row_bits_(row_bits_for(room, source_bits_)),
      edges_(room.back() + 1) {
  for (std::size_t row = 0; row + 1 < room.size(); row += std::size_t{1} << row_bits_) {
    starts_.push_back(room[row]);
  }
  next_ = starts_;
  starts_.push_back(room.back());
  partition.in_edges.offsets = Array<std::uint64_t>(room.size());
}

void InEdgeBuilder::add(std::span<const Edge> edges) {
  if (kernel_threads() == 1) {
    return place(edges, [next = next_.data()](std::size_t bucket) { return next[bucket]++; });
  }
  const auto claim = [this](std::size_t bucket, std::uint64_t count = 1) {
    return std::atomic_ref(next_[bucket]).fetch_add(count);
  };
  if (next_.size() > edges.size()) return place(edges, claim);
  // Threads would fight over so few counters, so each claims all its places in one go.
  std::vector<std::uint64_t> own(next_.size());
  for (const Edge edge : edges) ++own[(edge.target - first_index_) >> row_bits_];
  for (std::size_t bucket = 0; bucket < own.size(); ++bucket)
    own[bucket] = claim(bucket, own[bucket]);
  place(edges, [next = own.data()](std::size_t bucket) { return next[bucket]++; });
}

template <class Claim>
void InEdgeBuilder::place(std::span<const Edge> edges, const Claim& claim) {
  const std::size_t first = first_index_;
  const std::size_t row_bits = row_bits_;
  const std::size_t source_bits = source_bits_;
  const std::size_t row_mask = (std::size_t{1} << row_bits) - 1;
  const std::uint64_t spare = starts_.back();  // Where edges go for which there is no room at all.
  std::uint32_t* keys = edges_.data();
  for (const Edge edge : edges) {
    const std::size_t row = edge.target - first;
    std::uint32_t* key = keys + std::min(claim(row >> row_bits), spare);
    *key = static_cast<std::uint32_t>((row & row_mask) << source_bits) | edge.source;
    __builtin_prefetch(key + 16, 1);
  }
}

std::uint64_t InEdgeBuilder::finish(bool keep_repeats) {
  if (!std::equal(next_.begin(), next_.end(), starts_.begin() + 1)) {
    throw InputError("the input changed while it was being read");
  }
  const std::vector<std::size_t> cuts = cut_rows(starts_, starts_.size(), kRunEdges);
  std::vector<Run> runs(cuts.size() - 1);
  const auto sources_of = [&](std::size_t run) {
    return std::span(&edges_[runs[run].begin], runs[run].edges);
  };
  Tally uses(partition_.cuts.end()[-1]);
  detail::parallel_for(runs.size(), [&](std::size_t run) {
    runs[run] = sort_buckets(cuts[run], cuts[run + 1], keep_repeats);
    uses.count([&](auto add) { std::ranges::for_each(sources_of(run), add); });
  });
  Array<std::uint64_t>& offsets = partition_.in_edges.offsets;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const Array<std::uint32_t> numbers = number_sources(uses);
  detail::parallel_for(runs.size(), [&](std::size_t run) {
    for (std::uint32_t& source : sources_of(run)) source = numbers[source];
  });

  Run all;
  for (const Run& run : runs) {
    std::memmove(&edges_[all.edges], &edges_[run.begin], run.edges * sizeof(std::uint32_t));
    all.edges += run.edges;
    all.repeats += run.repeats;
  }
  edges_.shrink(all.edges);
  partition_.in_edges.items = std::move(edges_);
  return all.repeats;
}

InEdgeBuilder::Run InEdgeBuilder::sort_buckets(std::size_t first, std::size_t end,
                                               bool keep_repeats) {
  Run run{.begin = starts_[first]};
  std::vector<std::uint32_t> spare;
  for (std::size_t bucket = first; bucket < end; ++bucket) {
    const std::span keys(&edges_[starts_[bucket]], starts_[bucket + 1] - starts_[bucket]);
    if (spare.size() < keys.size()) spare.resize(keys.size());
    append_rows(bucket, radix_sort(keys, spare, row_bits_ + source_bits_), keep_repeats, run);
  }
  return run;
}

// Leaves each row's length where the next row's offset will be.
void InEdgeBuilder::append_rows(std::size_t bucket, std::span<const std::uint32_t> keys,
                                bool keep_repeats, Run& run) {
  const std::size_t source_bits = source_bits_;
  const auto source_mask = static_cast<std::uint32_t>((std::uint64_t{1} << source_bits) - 1);
  std::uint32_t* const packed = &edges_[run.begin];
  for (auto key = keys.begin(); key != keys.end();) {
    const std::uint64_t local_row = std::uint64_t{*key} >> source_bits;
    const std::size_t row = (bucket << row_bits_) + local_row;
    std::uint64_t count = run.edges;
    std::uint64_t repeats = 0;
    for (std::uint64_t last = kMostVertices;
         key != keys.end() && std::uint64_t{*key} >> source_bits == local_row; ++key) {
      const std::uint32_t source = *key & source_mask;
      const bool repeat = source == std::exchange(last, source);
      packed[count] = source;
      count += static_cast<unsigned>(keep_repeats || !repeat);
      repeats +=
          static_cast<unsigned>(repeat) & static_cast<unsigned>(source != first_index_ + row);
    }
    partition_.in_edges.offsets[row + 1] = count - std::exchange(run.edges, count);
    run.repeats += repeats;
  }
}

// Returns the source number of each index.
Array<std::uint32_t> InEdgeBuilder::number_sources(const Tally& uses) {
  const Array<std::uint32_t>& cuts = partition_.cuts;
  Array<std::uint32_t> numbers(cuts.end()[-1]);
  const std::size_t most = std::min(numbers.size(), partition_.ids.size() + edges_.size());
  Grouped<std::uint32_t> sources{Array<std::uint64_t>(cuts.size()), Array<std::uint32_t>(most)};
  Array<std::uint32_t> source_uses(most);
  std::uint32_t count = 0;
  for (int owner = 0; owner < static_cast<int>(sources.groups()); ++owner) {
    for (std::uint32_t index = cuts[owner]; index < cuts[owner + 1]; ++index) {
      if (uses[index] == 0 && owner != worker_) continue;
      sources.items[count] = index;
      source_uses[count] = as_degree(uses[index]);
      numbers[index] = count++;
    }
    sources.offsets[owner + 1] = count;
  }
  sources.items.shrink(count);
  source_uses.shrink(count);
  partition_.sources = std::move(sources);
  partition_.source_uses = std::move(source_uses);
  return numbers;
}

}  // namespace understudy::engine
