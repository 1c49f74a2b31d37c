#include "graph/load/text_numbering.hpp"

#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "graph/load/sample_sort.hpp"

namespace understudy::engine {
namespace {

struct TextRun {
  void add(std::string_view text) {
    lengths.push_back(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }

  std::vector<std::uint32_t> lengths;
  std::string bytes;
};

Array<std::uint64_t> offsets_of(std::span<const std::uint32_t> lengths) {
  Array<std::uint64_t> offsets(lengths.size() + 1);
  std::inclusive_scan(lengths.begin(), lengths.end(), offsets.begin() + 1, std::plus(),
                      std::uint64_t{0});
  return offsets;
}

// A prefix separates the sorters' ranges as well as a whole text would. No id holds a zero byte.
using Sample = std::array<char, 128>;

Sample sample_of(std::string_view text) {
  Sample sample{};
  text.copy(sample.data(), sample.size() - 1);
  return sample;
}

struct ReceivedTexts {
  std::string_view operator[](std::size_t index) const {
    return {bytes.data() + starts[index], lengths.items[index]};
  }

  Grouped<std::uint32_t> lengths;  ///< By sender.
  Array<char> bytes;
  Array<std::uint64_t> starts;
};

ReceivedTexts send_to_sorters(const LoadGroup& group, const TextKeys& keys,
                              std::span<const std::uint32_t> order) {
  const std::vector<std::uint64_t> groups = group_by_sorter(
      group, order, [&](std::uint32_t key) { return sample_of(keys.text(key)); },
      [](const Sample& a, const Sample& b) { return std::string_view(a.data()) < b.data(); });
  TextRun own;
  for (const std::uint32_t key : order) own.add(keys.text(key));
  const Array<std::uint64_t> starts = offsets_of(own.lengths);
  std::vector<std::uint64_t> byte_groups(groups.size());
  std::ranges::transform(groups, byte_groups.begin(),
                         [&](std::uint64_t first) { return starts[first]; });

  ReceivedTexts reports{.lengths = all_to_all<std::uint32_t>(group, groups, own.lengths)};
  reports.bytes = all_to_all<char>(group, byte_groups, own.bytes).items;
  reports.starts = offsets_of(reports.lengths.items);
  return reports;
}

}  // namespace

TextNumbering number_texts(const LoadGroup& group, const TextKeys& keys) {
  const std::vector<std::uint32_t> order = keys.sorted();
  const ReceivedTexts reports = send_to_sorters(group, keys, order);
  TextRun merged;
  Array<std::int64_t> ids(reports.lengths.items.size());
  merge_groups(
      reports.lengths.offsets, [&](std::size_t report) { return reports[report]; },
      [&](std::size_t report, bool is_new) {
        if (is_new) merged.add(reports[report]);
        ids[report] = std::ssize(merged.lengths) - 1;
      });

  const Grouped<std::uint32_t> lengths = gather_long<std::uint32_t>(group, merged.lengths);
  const std::int64_t first =
      detail::IdTexts::kFirst + static_cast<std::int64_t>(lengths.offsets[group.worker]);
  for (std::int64_t& id : ids) id += first;
  ids = all_to_all<std::int64_t>(group, reports.lengths.offsets, ids).items;

  TextNumbering numbering{{offsets_of(lengths.items), gather_long<char>(group, merged.bytes).items},
                          Array<IdKeys::Entry>(order.size())};
  for (std::size_t i = 0; i < order.size(); ++i) numbering.seen[i] = {ids[i], order[i]};
  return numbering;
}

}  // namespace understudy::engine
