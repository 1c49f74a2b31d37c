#include "graph/load/edge_builder.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "formats/bytes/content.hpp"
#include "kernels/pull_layout.hpp"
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

// A sum may need more bits than its terms.
std::size_t width_while_merging(const GraphNeeds& needs, std::size_t width) {
  if (!needs.weights) return 0;
  return needs.repeats == GraphNeeds::kSumOfWeights ? sizeof(double) : width;
}

}  // namespace

EdgeBuilder::EdgeBuilder(std::span<const std::uint64_t> room, const GraphNeeds& needs,
                         std::size_t weight_width, std::uint32_t first_index,
                         std::uint32_t vertices)
    : weight_width_(width_while_merging(needs, weight_width)),
      repeats_(needs.repeats),
      first_index_(first_index),
      source_bits_(std::bit_width(vertices)),
      row_bits_(row_bits_for(room, source_bits_)),
      offsets_(room.size()),
      edges_(room.back() + 1),
      weights_(edges_.size() * weight_width_) {
  for (std::size_t row = 0; row + 1 < room.size(); row += std::size_t{1} << row_bits_) {
    starts_.push_back(room[row]);
  }
  next_ = starts_;
  starts_.push_back(room.back());
}

template <class AnyEdge>
void EdgeBuilder::add(std::span<const AnyEdge> edges) {
  if (kernel_threads() == 1) {
    return place(edges, [next = next_.data()](std::size_t bucket) { return next[bucket]++; });
  }
  const auto claim = [this](std::size_t bucket, std::uint64_t count = 1) {
    return std::atomic_ref(next_[bucket]).fetch_add(count);
  };
  if (next_.size() > edges.size()) return place(edges, claim);
  // Threads would fight over so few counters, so each claims all its places in one go.
  std::vector<std::uint64_t> own(next_.size());
  for (const AnyEdge edge : edges) ++own[(edge.target - first_index_) >> row_bits_];
  for (std::size_t bucket = 0; bucket < own.size(); ++bucket)
    own[bucket] = claim(bucket, own[bucket]);
  place(edges, [next = own.data()](std::size_t bucket) { return next[bucket]++; });
}

template void EdgeBuilder::add(std::span<const Edge>);
template void EdgeBuilder::add(std::span<const WeightedEdge>);

template <class AnyEdge, class Claim>
void EdgeBuilder::place(std::span<const AnyEdge> edges, const Claim& claim) {
  const std::size_t first = first_index_;
  const std::size_t row_bits = row_bits_;
  const std::size_t source_bits = source_bits_;
  const std::size_t row_mask = (std::size_t{1} << row_bits) - 1;
  const std::uint64_t spare = starts_.back();  // Where edges go for which there is no room at all.
  std::uint32_t* keys = edges_.data();
  for (const AnyEdge edge : edges) {
    const std::size_t row = edge.target - first;
    std::uint32_t* key = keys + std::min(claim(row >> row_bits), spare);
    *key = static_cast<std::uint32_t>((row & row_mask) << source_bits) | edge.source;
    __builtin_prefetch(key + 16, 1);
    if constexpr (std::is_same_v<AnyEdge, WeightedEdge>) {
      weights_.set(key - keys, weight_width_, edge.weight);
      __builtin_prefetch(&weights_[(key - keys) * weight_width_] + 64, 1);
    }
  }
}

std::uint64_t EdgeBuilder::sort(KeyCounts& uses) {
  if (!std::equal(next_.begin(), next_.end(), starts_.begin() + 1)) {
    throw InputError(kFileChanged);
  }
  const std::vector<std::size_t> cuts = cut_rows(starts_, starts_.size(), kRunEdges);
  runs_.resize(cuts.size() - 1);
  detail::parallel_for(runs_.size(), [&](std::size_t run) {
    runs_[run] = weight_width_ != 0 ? sort_weighted_buckets(cuts[run], cuts[run + 1])
                                    : sort_buckets(cuts[run], cuts[run + 1]);
    uses.count([&, sources = sources_of(runs_[run])](auto add) {
      for (std::size_t i = 0; i < sources.size(); ++i) {
        uses.prefetch(sources[std::min(i + KeyCounts::kAhead, sources.size() - 1)]);
        add(sources[i]);
      }
    });
  });
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  std::uint64_t repeats = 0;
  for (const Run& run : runs_) repeats += run.repeats;
  return repeats;
}

void EdgeBuilder::finish(const SourceNumbers& numbers, Grouped<std::uint32_t>& rows,
                         PackedWeights& weights) {
  detail::parallel_for(runs_.size(),
                       [&](std::size_t run) { numbers.renumber(sources_of(runs_[run])); });
  const auto pack = [&](auto& array, std::size_t each) {
    std::size_t size = 0;
    for (const Run& run : runs_) {
      std::memmove(&array[size], &array[run.begin * each], run.edges * each * sizeof array[0]);
      size += run.edges * each;
    }
    array.shrink(size);
    return std::move(array);
  };
  rows = {std::move(offsets_), pack(edges_, 1)};
  if (weight_width_ == 0) return;
  weights = pack(weights_, weight_width_);
  weights.narrow(rows.items.size());
}

EdgeBuilder::Run EdgeBuilder::sort_buckets(std::size_t first, std::size_t end) {
  Run run{.begin = starts_[first]};
  std::vector<std::uint32_t> spare;
  for (std::size_t bucket = first; bucket < end; ++bucket) {
    const std::span keys(&edges_[starts_[bucket]], starts_[bucket + 1] - starts_[bucket]);
    if (spare.size() < keys.size()) spare.resize(keys.size());
    append_rows(bucket, radix_sort<std::uint32_t>(keys, spare, row_bits_ + source_bits_), run);
  }
  return run;
}

EdgeBuilder::Run EdgeBuilder::sort_weighted_buckets(std::size_t first, std::size_t end) {
  Run run{.begin = starts_[first]};
  std::vector<WeightedKey> pairs;
  std::vector<double> weights;
  for (std::size_t bucket = first; bucket < end; ++bucket) {
    const std::size_t size = starts_[bucket + 1] - starts_[bucket];
    const std::span keys(&edges_[starts_[bucket]], size);
    const EdgeWeights placed = weights_.view(edges_.size()).from(starts_[bucket]);
    weights.resize(size);
    if (pairs.size() < 2 * size) pairs.resize(2 * size);
    for (std::size_t i = 0; i < size; ++i) pairs[i] = {keys[i], placed[i]};
    const auto sorted = radix_sort<WeightedKey>(
        std::span(pairs).first(size), std::span(pairs).subspan(size), row_bits_ + source_bits_);
    for (std::size_t i = 0; i < size; ++i) {
      keys[i] = sorted[i].key;
      weights[i] = sorted[i].weight;
    }
    merge_weights(keys, weights, run.begin + run.edges);
    append_rows(bucket, keys, run);
  }
  return run;
}

// Repeats arrive in any order, so their weights are sorted before they are used.
void EdgeBuilder::merge_weights(std::span<const std::uint32_t> keys, std::span<double> weights,
                                std::size_t first_edge) {
  const auto keep = [&](double weight) { weights_.set(first_edge++, weight_width_, weight); };
  for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
    while (end < keys.size() && keys[end] == keys[first]) ++end;
    const std::span<double> same = weights.subspan(first, end - first);
    if (same.size() > 1) std::ranges::sort(same);
    if (repeats_ == GraphNeeds::kKeepRepeats) {
      std::ranges::for_each(same, keep);
    } else if (same.size() > 1 && repeats_ == GraphNeeds::kSumOfWeights) {
      const double sum = std::accumulate(same.begin(), same.end(), 0.0);
      if (!std::isfinite(sum)) {
        throw InputError(
            "the weights of a repeated edge overflow when they are added; scale them down");
      }
      keep(sum);
    } else {
      keep(repeats_ == GraphNeeds::kLeastWeight ? same.front() : same.back());
    }
  }
}

// Leaves each row's length where the next row's offset will be.
void EdgeBuilder::append_rows(std::size_t bucket, std::span<const std::uint32_t> keys, Run& run) {
  const bool keep_repeats = repeats_ == GraphNeeds::kKeepRepeats;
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
    offsets_[row + 1] = count - std::exchange(run.edges, count);
    run.repeats += repeats;
  }
}

}  // namespace understudy::engine
