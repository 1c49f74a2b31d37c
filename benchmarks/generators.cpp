#include "benchmarks/generators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "base/files/atomic_file.hpp"
#include "formats/writers/result_format.hpp"
#include "kernels/threads.hpp"
#include "runs/launch/worker_layout.hpp"
#include "understudy/detail/column.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::benchmarks {
namespace {

using engine::ByteSink;

constexpr std::uint64_t kItemsInChunk = 1 << 14;

// SplitMix64, entered at any place in its sequence.
std::uint64_t random_at(std::uint64_t seed, std::uint64_t place) {
  std::uint64_t bits = seed + (place + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// Each step can be undone, so no two ids collide. With 63 bits they also fit a signed parameter.
std::uint64_t spread_out(std::uint64_t id) {
  constexpr std::uint64_t kMask = INT64_MAX;
  id = (id + 1) * 0x9e3779b97f4a7c15 & kMask;
  id = (id ^ id >> 30) * 0xbf58476d1ce4e5b9 & kMask;
  return id ^ id >> 31;
}

void append_number(std::string& text, std::uint64_t number, char after) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size()).push_back(after);
}

struct EdgeStyle {
  bool weights = false;
  bool sparse_ids = false;
  std::uint64_t weight_seed = 0;

  // A weight depends on the ends alone, so repeats do not make light edges more common.
  void append(std::string& text, std::uint64_t source, std::uint64_t target) const {
    append_number(text, sparse_ids ? spread_out(source) : source, ' ');
    append_number(text, sparse_ids ? spread_out(target) : target, weights ? ' ' : '\n');
    if (!weights) return;
    const std::uint64_t ends = std::min(source, target) << 32 | std::max(source, target);
    append_number(text, 1 + random_at(weight_seed, ends) % 255, '\n');
  }
};

// Writes what `append(text, index)` adds for each index below `count`, in their order. One task
// writes a wave of chunks while the others fill the next wave.
template <class Append>
void write_in_order(const ByteSink& sink, std::uint64_t count, std::uint64_t chunk,
                    const Append& append) {
  std::vector<std::string> filling(std::size_t{4} * engine::kernel_threads());
  std::vector<std::string> filled(filling.size());
  const std::uint64_t wave = chunk * filling.size();
  for (std::uint64_t first = 0; first < count + wave; first += wave) {
    detail::parallel_for(1 + filling.size(), [&](std::size_t task) {
      if (task == 0) return static_cast<void>(std::ranges::for_each(filled, std::cref(sink)));
      const std::uint64_t begin = first + (task - 1) * chunk;
      std::string text;
      for (std::uint64_t i = begin; i < std::min(begin + chunk, count); ++i) append(text, i);
      filling[task - 1] = std::move(text);
    });
    std::swap(filling, filled);
  }
}

std::vector<std::uint32_t> shuffled_ids(std::size_t count, std::uint64_t seed,
                                        const ByteSink& sink) {
  std::vector<std::uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(ids[left - 1], ids[random_at(seed, left) % left]);
    if (left % (1 << 20) == 0) sink({});
  }
  return ids;
}

void write(const Kronecker& graph, const ByteSink& sink) {
  // At each level an edge picks a quadrant, with the chances 57, 19, 19 and 5 in 100.
  constexpr std::uint64_t kPercent = UINT64_MAX / 100;
  const auto ids = shuffled_ids(std::size_t{1} << graph.scale, random_at(graph.seed, 0), sink);
  const std::uint64_t edge_seed = random_at(graph.seed, 1);
  const EdgeStyle style{graph.weights, graph.sparse_ids};
  const auto append = [&](std::string& text, std::uint64_t edge) {
    std::size_t source = 0;
    std::size_t target = 0;
    for (unsigned level = 0; level < graph.scale; ++level) {
      const std::uint64_t draw = random_at(edge_seed, edge * graph.scale + level);
      const unsigned quadrant =
          (draw >= 57 * kPercent) + (draw >= 76 * kPercent) + (draw >= 95 * kPercent);
      source = 2 * source + quadrant / 2;
      target = 2 * target + quadrant % 2;
    }
    style.append(text, ids[source], ids[target]);
  };
  write_in_order(sink, ids.size() * graph.edge_factor, kItemsInChunk, append);
}

void write(const Uniform& graph, const ByteSink& sink) {
  const std::uint64_t seed = random_at(graph.seed, 0);
  const EdgeStyle style{graph.weights, graph.sparse_ids};
  write_in_order(sink, graph.edges, kItemsInChunk, [&](std::string& text, std::uint64_t edge) {
    style.append(text, random_at(seed, 2 * edge) % graph.vertices,
                 random_at(seed, 2 * edge + 1) % graph.vertices);
  });
}

void write(const Grid& grid, const ByteSink& sink) {
  const std::uint64_t side = grid.side;
  const EdgeStyle style{.weights = grid.weights, .weight_seed = grid.seed - 1};
  write_in_order(sink, side * side, kItemsInChunk, [&](std::string& text, std::uint64_t id) {
    if (id % side + 1 < side) style.append(text, id, id + 1);
    if (id / side + 1 < side) style.append(text, id, id + side);
  });
}

/// A table's rows. They are computed in integer ten-thousandths, so all machines agree.
class Points {
 public:
  explicit Points(const Table& table) : table_(table) {}

  void append(std::string& bytes, std::uint64_t row) const {
    const std::uint64_t cluster = draw(kCluster, row) % std::max(table_.clusters, 1U);
    // About a tenth of the labels fall on the wrong side, so that a fit has a finite optimum.
    std::int64_t side = 0;
    for (std::uint32_t column = 0; column < table_.columns; ++column) {
      const std::uint64_t cell = row * table_.columns + column;
      const std::int64_t value = table_.clusters == 0
                                     ? uniform(draw(kCell, cell))
                                     : uniform(draw(kCentre, cluster * table_.columns + column)) +
                                           normal(draw(kCell, cell));
      side += (draw(kPlane, column) % 2 == 0 ? value - kOne / 2 : kOne / 2 - value) +
              2 * normal(draw(kBlur, cell));
      append_cell(bytes, value);
    }
    const bool positive = table_.clusters == 0 ? side > 0 : cluster % 2 == 1;
    if (table_.label && table_.numpy) append_cell(bytes, positive ? kOne : 0);
    if (table_.label && !table_.numpy) bytes += positive ? "1," : "0,";
    if (!table_.numpy) bytes.back() = '\n';
  }

 private:
  enum Stream : std::uint8_t { kCluster, kCell, kCentre, kPlane, kBlur };
  static constexpr std::int64_t kOne = 10'000;

  std::uint64_t draw(Stream stream, std::uint64_t place) const {
    return random_at(random_at(table_.seed, stream), place);
  }

  static std::int64_t uniform(std::uint64_t bits) { return static_cast<std::int64_t>(bits % kOne); }

  // The sum of four uniform draws is near enough to normal. Its deviation is scaled to 0.05.
  static std::int64_t normal(std::uint64_t bits) {
    const std::uint64_t sum =
        (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (static_cast<std::int64_t>(sum) - 2 * 0xffff) * 500 / 37'837;
  }

  void append_cell(std::string& bytes, std::int64_t value) const {
    if (table_.numpy) {
      const double number = static_cast<double>(value) / kOne;
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
      return;
    }
    if (value < 0) bytes.push_back('-');
    append_number(bytes, std::abs(value) / kOne, '.');
    // The leading 1 keeps the zeros after the point.
    bytes.append(fmt::format_int(kOne + std::abs(value) % kOne).c_str() + 1).push_back(',');
  }

  Table table_;
};

std::string header_of(const Table& table) {
  if (table.numpy) {
    const engine::ResultLayout array{.columns = {""},
                                     .types = {static_cast<char>(detail::CellType::kDouble)},
                                     .width = table.columns + (table.label ? 1 : 0)};
    return result_header(engine::ResultFormat::kNumpy, array, table.rows);
  }
  std::string header = "x1";
  for (std::uint32_t column = 2; column <= table.columns; ++column) {
    header += ",x" + std::to_string(column);
  }
  return header + (table.label ? ",label\n" : "\n");
}

void write(const Table& table, const ByteSink& sink) {
  sink(header_of(table));
  const Points points(table);
  write_in_order(sink, table.rows, 1 + kItemsInChunk / table.columns,
                 [&](std::string& bytes, std::uint64_t row) { points.append(bytes, row); });
}

}  // namespace

void generate(const Recipe& recipe, const ByteSink& sink) {
  std::visit([&](const auto& what) { write(what, sink); }, recipe);
}

void generate_file(const Recipe& recipe, const std::string& path) {
  engine::AtomicFile file(path, {"choose another place"});
  const std::shared_ptr<const void> pool = engine::share_kernel_threads(engine::usable_cores());
  generate(recipe, [&](std::string_view bytes) { file.append(bytes); });
  file.publish();
}

}  // namespace understudy::benchmarks
