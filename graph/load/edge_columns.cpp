#include "graph/load/edge_columns.hpp"

#include <algorithm>
#include <numeric>

#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kColumnRowsPerTask = 1024;

// Each thread has its own.
class RepeatsReader {
 public:
  RepeatsReader(const GraphReader& list, GraphNeeds::Repeats rule, std::span<double* const> columns)
      : list_(&list), rule_(rule), columns_(columns), width_(1 + columns.size()) {}

  /// Reads the `count` records at the ascending `offsets`, which are all of one pair of ends, and
  /// stores the values of those that are kept from `edge` on. Returns how many those are.
  std::size_t read(EdgeWeights offsets, std::size_t count, std::uint64_t edge) {
    values_.assign(count * width_, 0);
    order_.resize(count);
    std::iota(order_.begin(), order_.end(), 0);
    for (const std::size_t at : order_) {
      list_->read_values(static_cast<std::size_t>(offsets[at]), {&values_[at * width_], width_});
    }
    // Repeats that are kept lie in the order of their weights.
    const double sign = rule_ == GraphNeeds::kGreatestWeight ? -1 : 1;
    if (rule_ != GraphNeeds::kSumOfWeights) {
      std::ranges::sort(order_, {},
                        [&](std::size_t at) { return std::pair(sign * values_[at * width_], at); });
    }
    if (rule_ != GraphNeeds::kKeepRepeats) order_.resize(1);
    for (std::size_t kept = 0; kept < order_.size(); ++kept) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        columns_[column][edge + kept] = values_[order_[kept] * width_ + 1 + column];
      }
    }
    return order_.size();
  }

 private:
  const GraphReader* list_;
  GraphNeeds::Repeats rule_;
  std::span<double* const> columns_;
  std::size_t width_;
  std::vector<double> values_;
  std::vector<std::size_t> order_;
};

}  // namespace

std::vector<EdgeValues> read_edge_columns(const GraphOptions& options, const Partition& partition,
                                          const Partition& offsets) {
  GraphOptions plain = options;
  plain.wants_offsets = false;
  const GraphInput input(plain);
  const GraphReader& list = input.files.edges();
  list.load_all();
  std::vector<EdgeValues> values(options.further.size());
  const auto read_side = [&](auto side, const Grouped<std::uint32_t>& rows,
                             const Grouped<std::uint32_t>& all, EdgeWeights places) {
    if (rows.items.size() == 0) return;
    std::vector<double*> columns;
    for (EdgeValues& column : values) {
      (column.*side).resize(rows.items.size());
      columns.push_back((column.*side).data());
    }
    detail::parallel_chunks(
        rows.groups(), kColumnRowsPerTask, [&](std::size_t begin, std::size_t end) {
          RepeatsReader reader(list, input.needs.repeats, columns);
          for (std::size_t row = begin; row < end; ++row) {
            std::uint64_t edge = rows.offsets[row];
            for (auto first = all.offsets[row], last = first; first < all.offsets[row + 1];
                 first = last) {
              while (last < all.offsets[row + 1] && all.items[last] == all.items[first]) ++last;
              edge += reader.read(places.from(first), last - first, edge);
            }
          }
        });
  };
  read_side(&EdgeValues::in, partition.in_edges, offsets.in_edges, offsets.in_rows().weights);
  read_side(&EdgeValues::out, partition.out_edges, offsets.out_edges, offsets.out_rows().weights);
  return values;
}

}  // namespace understudy::engine
