#include "benchmarks/generators.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace understudy::benchmarks {
namespace {

// SplitMix64, entered at any place in its sequence.
std::uint64_t random_at(std::uint64_t seed, std::uint64_t place) {
  std::uint64_t bits = seed + (place + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// A weight depends on the ends alone, so repeats do not make light edges more common.
void append_edge(std::string& text, std::uint32_t source, std::uint32_t target, bool weighted) {
  const auto append = [&](const fmt::format_int& id, char after) {
    text.append(id.data(), id.size()).push_back(after);
  };
  append(fmt::format_int(source), ' ');
  append(fmt::format_int(target), weighted ? ' ' : '\n');
  if (!weighted) return;
  const std::uint64_t ends =
      std::uint64_t{std::min(source, target)} << 32 | std::max(source, target);
  append(fmt::format_int(1 + random_at(0, ends) % 255), '\n');
}

// Writes what `append(text, index)` adds for each index below `count`, in their order.
template <class Append>
void write_lines(const std::string& path, std::uint64_t count, const Append& append) {
  constexpr std::uint64_t kChunk = 1 << 14;
  std::vector<std::string> texts(256);
  std::ofstream file(path, std::ios::binary);
  for (std::uint64_t done = 0; done < count && file; done += kChunk * texts.size()) {
    tbb::parallel_for(std::size_t{0}, texts.size(), [&](std::size_t chunk) {
      std::string text = std::move(texts[chunk]);
      text.clear();
      const std::uint64_t begin = done + chunk * kChunk;
      for (std::uint64_t i = begin; i < std::min(begin + kChunk, count); ++i) append(text, i);
      texts[chunk] = std::move(text);
    });
    for (const std::string& text : texts) file << text;
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

std::vector<std::uint32_t> shuffled_ids(std::size_t count, std::uint64_t seed) {
  std::vector<std::uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(ids[left - 1], ids[random_at(seed, left) % left]);
  }
  return ids;
}

}  // namespace

void write_kronecker(const std::string& path, unsigned scale, unsigned edge_factor,
                     std::uint64_t seed, bool weights) {
  // At each level an edge picks a quadrant, with the chances 57, 19, 19 and 5 in 100.
  constexpr std::uint64_t kPercent = UINT64_MAX / 100;
  const std::vector<std::uint32_t> ids = shuffled_ids(std::size_t{1} << scale, random_at(seed, 0));
  const std::uint64_t edge_seed = random_at(seed, 1);
  write_lines(path, ids.size() * edge_factor, [&](std::string& text, std::uint64_t edge) {
    std::size_t source = 0;
    std::size_t target = 0;
    for (unsigned level = 0; level < scale; ++level) {
      const std::uint64_t draw = random_at(edge_seed, edge * scale + level);
      const unsigned quadrant =
          (draw >= 57 * kPercent) + (draw >= 76 * kPercent) + (draw >= 95 * kPercent);
      source = 2 * source + quadrant / 2;
      target = 2 * target + quadrant % 2;
    }
    append_edge(text, ids[source], ids[target], weights);
  });
}

void write_grid(const std::string& path, std::uint32_t side, bool weights) {
  write_lines(path, std::uint64_t{side} * side, [&](std::string& text, std::uint64_t index) {
    const auto id = static_cast<std::uint32_t>(index);
    if (id % side + 1 < side) append_edge(text, id, id + 1, weights);
    if (id / side + 1 < side) append_edge(text, id, id + side, weights);
  });
}

}  // namespace understudy::benchmarks
