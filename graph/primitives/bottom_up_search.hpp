// The bottom-up half of a direction-optimising search (Beamer, Asanović and Patterson).
//
// When many vertices make one and the same offer, their worker sends only a bitmap of them. Each
// vertex that would take the offer then looks through its in-edges, and stops at the first match.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <vector>

#include "graph/partition.hpp"
#include "graph/primitives/value_channel.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {

class Bitmap {
 public:
  explicit Bitmap(std::size_t bits) : words_(bits / 64 + 1) {}

  void set(std::size_t bit) { words_[bit / 64] |= std::uint64_t{1} << bit % 64; }
  std::uint64_t operator[](std::size_t bit) const { return words_[bit / 64] >> bit % 64 & 1; }
  std::span<const std::uint64_t> words() const { return words_; }

  Bitmap gather(std::span<const std::uint32_t> bits) const {
    Bitmap part(bits.size());
    for (std::size_t first = 0; first < bits.size(); first += 64) {
      std::uint64_t word = 0;
      for (std::size_t i = std::min(first + 64, bits.size()); i-- > first;) {
        word = word << 1 | (*this)[bits[i]];
      }
      part.words_[first / 64] = word;
    }
    return part;
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// A batch is this struct, followed by words of the bitmap.
template <class T>
struct BottomUpSearch {
  T value;  ///< That of every vertex in the bitmap.
  T offer;
  std::uint64_t first_word;

  void send(ValueChannel& channel, int to, const Bitmap& bitmap) {
    constexpr std::size_t kMost = (detail::BatchIo::kMaxBatchBytes - sizeof *this) / 8;
    const std::span<const std::uint64_t> words = bitmap.words();
    for (first_word = 0; first_word < words.size(); first_word += kMost) {
      const auto part = words.subspan(first_word, std::min(kMost, words.size() - first_word));
      std::byte* bytes = channel.draft(to, sizeof *this + part.size_bytes());
      std::memcpy(bytes, this, sizeof *this);
      std::memcpy(bytes + sizeof *this, part.data(), part.size_bytes());
    }
  }

  /// The known vertices that make each offer. Their ghosts learn their values on the way.
  static std::map<T, Bitmap> receive(const ValueChannel& channel, const Partition& partition,
                                     std::span<T> values) {
    std::map<T, Bitmap> fronts;
    for (const ReceivedBatch& batch : channel.received()) {
      const auto* head = reinterpret_cast<const BottomUpSearch*>(batch.bytes.data());
      Bitmap& front = fronts.try_emplace(head->offer, values.size()).first->second;
      std::uint64_t first = partition.sources.offsets[batch.sender] + 64 * head->first_word;
      for (std::uint64_t word : std::span(reinterpret_cast<const std::uint64_t*>(head + 1),
                                          (batch.bytes.size() - sizeof *head) / 8)) {
        for (; word != 0; word &= word - 1) {
          const std::uint64_t number = first + std::countr_zero(word);
          front.set(number);
          values[number] = std::min(values[number], head->value);
        }
        first += 64;
      }
    }
    return fronts;
  }

  /// The own vertices, in groups, that `offer` lowers and that have an in-edge from `front`.
  static std::vector<std::vector<std::uint32_t>> pull(const Grouped<std::uint32_t>& in_edges,
                                                      const T* own, const Bitmap& front, T offer) {
    constexpr std::size_t kChunk = 4096;
    constexpr std::size_t kAhead = 12;
    std::vector<std::vector<std::uint32_t>> found(detail::chunk_count(in_edges.groups(), kChunk));
    detail::parallel_chunks(in_edges.groups(), kChunk, [&](std::size_t begin, std::size_t end) {
      auto open = places_where(end - begin, [&](auto place) { return offer < own[begin + place]; });
      std::size_t count = 0;
      for (std::size_t i = 0; i < open.size(); ++i) {
        __builtin_prefetch(in_edges[begin + open[std::min(i + kAhead, open.size() - 1)]].data());
        const auto vertex = static_cast<std::uint32_t>(begin + open[i]);
        open[count] = vertex;
        count += std::ranges::any_of(in_edges[vertex], [&](auto from) { return front[from] != 0; });
      }
      open.resize(count);
      found[begin / kChunk] = std::move(open);
    });
    return found;
  }
};

}  // namespace understudy::engine
