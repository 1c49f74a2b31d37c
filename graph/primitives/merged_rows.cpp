// Each worker adds up the edges of its own members of a group, and sends that partial row to the
// group's owner, which adds it to those of its own members. This takes several rounds, each for a
// slice of every owner's rows, so that little is under way at once and rows are finished in order.
#include "graph/primitives/merged_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "graph/partition.hpp"
#include "understudy/host_loops.hpp"
#include "understudy/sparse_sums.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostBuckets = 16384;
constexpr std::uint64_t kRoundWork = std::uint64_t{1} << 19U;  // For each owner.
constexpr std::uint64_t kTaskWork = std::uint64_t{1} << 15U;
constexpr std::uint64_t kWorkPerRow = 8;  // Measured in edges.

// The weight lies in two halves, so that an entry has 12 bytes.
struct RowEntry {
  static RowEntry of(std::uint32_t end, double weight) {
    return {end, std::bit_cast<std::array<std::uint32_t, 2>>(weight)};
  }
  double weight() const { return std::bit_cast<double>(halves); }

  std::uint32_t end;
  std::array<std::uint32_t, 2> halves;
};

// Each row in it is a head, which holds its index and its length, and then its entries.
using RowStream = std::vector<RowEntry>;

class RowMerger {
 public:
  RowMerger(const LocalGraph& graph, std::span<const std::uint32_t> groups, std::uint32_t count)
      : graph_(graph),
        groups_(groups),
        count_(count),
        rows_per_bucket_(count / kMostBuckets + 1),
        sums_([count] { return SparseSums(count); }) {}

  MergedRows run(Step& step) {
    list_members();
    estimate_work(step);
    const std::size_t workers = graph_.workers();
    const std::uint64_t rounds = work_before_.back() / workers / kRoundWork + 1;
    const std::vector<std::size_t> slices = cut_buckets(workers * rounds);
    const auto first_row = [&](std::size_t worker, std::size_t round) {
      return static_cast<std::uint32_t>(
          std::min<std::size_t>(slices[worker * rounds + round] * rows_per_bucket_, count_));
    };
    const std::size_t self = graph_.worker();
    merged_.cuts.resize(workers + 1);
    for (std::size_t worker = 0; worker <= workers; ++worker) {
      merged_.cuts[worker] = first_row(worker, 0);
    }
    merged_.offsets.resize(first_row(self + 1, 0) - first_row(self, 0) + 1);
    // Pages that stay untouched take no memory.
    merged_.ends.resize(work_before_[slices[(self + 1) * rounds]] -
                        work_before_[slices[self * rounds]]);
    merged_.weights.resize(merged_.ends.size());

    std::vector<RowStream> parts(workers);
    for (std::size_t round = 0; round < rounds; ++round) {
      for (std::size_t peer = 0; peer < workers; ++peer) {
        if (peer == self) continue;
        draft_rows(first_row(peer, round), first_row(peer, round + 1), parts[peer]);
      }
      received_.clear();
      step.all_to_all(parts, [&](int /*sender*/, std::span<const RowEntry> run) {
        received_.insert(received_.end(), run.begin(), run.end());
      });
      finish_rows(first_row(self, round), first_row(self, round + 1));
    }
    merged_.ends.resize(edges_);
    merged_.weights.resize(edges_);
    return std::move(merged_);
  }

 private:
  // A counting sort into `groups` lists. `visit(place)` calls `place(group, item)` for each item,
  // and is called twice.
  template <class T, class Visit>
  static Grouped<T> grouped(std::size_t groups, const Visit& visit) {
    Grouped<T> lists{Array<std::uint64_t>(groups + 2)};
    visit([&](std::size_t group, const T& /*item*/) { ++lists.offsets[group + 2]; });
    std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
    lists.items = Array<T>(lists.offsets[groups + 1]);
    visit(
        [&](std::size_t group, const T& item) { lists.items[lists.offsets[group + 1]++] = item; });
    return lists;
  }

  void list_members() {
    members_ = grouped<Slot>(count_, [&](const auto& place) {
      for (const Slot vertex : graph_.own()) place(groups_[vertex], vertex);
    });
  }

  // The work also bounds the length of the rows.
  void estimate_work(Step& step) {
    work_before_.resize(detail::chunk_count(count_, rows_per_bucket_) + 1);
    for (std::size_t bucket = 0, row = 0; row < count_; ++bucket) {
      for (const std::size_t end = std::min<std::size_t>(row + rows_per_bucket_, count_); row < end;
           ++row) {
        std::uint64_t edges = 0;
        for (const Slot member : members_[row]) edges += graph_.out(member).size();
        work_before_[bucket + 1] += std::min<std::uint64_t>(edges, count_);
        work_before_[bucket + 1] += members_[row].empty() ? 0 : kWorkPerRow;
      }
    }
    step.all_reduce(std::span(work_before_));
    std::partial_sum(work_before_.begin(), work_before_.end(), work_before_.begin());
  }

  // The first bucket of each of `count` slices of equal work, and then the end.
  std::vector<std::size_t> cut_buckets(std::size_t count) const {
    std::vector<std::size_t> firsts(count + 1, work_before_.size() - 1);
    const std::uint64_t share = work_before_.back() / count + 1;
    for (std::size_t slice = 0; slice < count; ++slice) {
      firsts[slice] =
          std::lower_bound(work_before_.begin(), work_before_.end() - 1, slice * share) -
          work_before_.begin();
    }
    return firsts;
  }

  // In an undirected graph an edge within a group is met at both its ends. So a self-loop is added
  // twice too, and `finish_rows` halves the sum.
  void add_members(std::uint32_t row, SparseSums& sums) const {
    for (std::size_t at = members_.offsets[row]; at < members_.offsets[row + 1]; ++at) {
      graph_.prefetch_out(members_.items, at);
      const Slot member = members_.items[at];
      const Edges out = graph_.out(member);
      sums.add(
          out.size(), [&, groups = groups_.data()](std::size_t e) { return groups[out[e]]; },
          [&, loop = graph_.is_undirected() ? member : UINT32_MAX](std::size_t e) {
            return out[e] == loop ? 2 * out.weight(e) : out.weight(e);
          });
    }
  }

  // Calls `write(row, sums, stream)` for each row on the kernel threads. Returns the streams in
  // order.
  template <class Write>
  std::span<RowStream> in_tasks(std::uint32_t first, std::uint32_t end, const Write& write) {
    const std::size_t tasks = kRoundWork / kTaskWork;
    const std::size_t grain = (end - first) / tasks + 1;
    streams_.resize(tasks);
    for_each_range(end - first, grain, [&](std::size_t begin, std::size_t last) {
      // On the stack, so that no two threads write to one cache line.
      RowStream stream = std::move(streams_[begin / grain]);
      stream.clear();
      sums_.use([&](SparseSums& sums) {
        for (std::size_t at = begin; at < last; ++at) {
          write(static_cast<std::uint32_t>(first + at), sums, stream);
        }
      });
      streams_[begin / grain] = std::move(stream);
    });
    return std::span(streams_).first(detail::chunk_count(end - first, grain));
  }

  void draft_rows(std::uint32_t first, std::uint32_t end, RowStream& part) {
    const auto write = [&](std::uint32_t row, SparseSums& sums, RowStream& stream) {
      if (members_[row].empty()) return;
      add_members(row, sums);
      const std::size_t head = stream.size();
      stream.push_back({row, {}});
      sums.drain([&](std::uint32_t to, double sum) { stream.push_back(RowEntry::of(to, sum)); });
      stream[head].halves[0] = static_cast<std::uint32_t>(stream.size() - head - 1);
    };
    for (const RowStream& stream : in_tasks(first, end, write)) {
      part.insert(part.end(), stream.begin(), stream.end());
    }
  }

  void finish_rows(std::uint32_t first, std::uint32_t end) {
    const auto heads = grouped<std::size_t>(end - first, [&](const auto& place) {
      for (std::size_t at = 0; at < received_.size(); at += 1 + received_[at].halves[0]) {
        place(received_[at].end - first, at);
      }
    });
    std::uint64_t* const offsets = &merged_.offsets[first - merged_.cuts[graph_.worker()]];
    const auto write = [&](std::uint32_t row, SparseSums& sums, RowStream& stream) {
      add_members(row, sums);
      for (const std::size_t at : heads[row - first]) {
        const RowEntry* const head = &received_[at];
        sums.add(
            head->halves[0], [=](std::size_t i) { return head[1 + i].end; },
            [=](std::size_t i) { return head[1 + i].weight(); });
      }
      const std::size_t before = stream.size();
      sums.drain([&, loop = graph_.is_undirected() ? row : UINT32_MAX](auto to, double sum) {
        stream.push_back(RowEntry::of(to, to == loop ? sum / 2 : sum));
      });
      offsets[row - first + 1] = stream.size() - before;
    };
    std::uint32_t* const ends = merged_.ends.data();
    double* const weights = merged_.weights.data();
    for (const RowStream& stream : in_tasks(first, end, write)) {
      for (std::size_t i = 0; i < stream.size(); ++i) {
        ends[edges_ + i] = stream[i].end;
        weights[edges_ + i] = stream[i].weight();
      }
      edges_ += stream.size();
    }
    std::partial_sum(offsets, offsets + (end - first) + 1, offsets);
  }

  const LocalGraph& graph_;
  std::span<const std::uint32_t> groups_;
  std::uint32_t count_;
  std::size_t rows_per_bucket_;
  ScratchPool<SparseSums> sums_;
  Grouped<Slot> members_;                   ///< The own vertices of each group.
  std::vector<std::uint64_t> work_before_;  ///< Each bucket of rows, and then the end.
  std::vector<RowStream> streams_;
  RowStream received_;
  MergedRows merged_;
  std::size_t edges_ = 0;
};

}  // namespace

MergedRows merge_rows(Step& step, const LocalGraph& graph, std::span<const std::uint32_t> groups,
                      std::uint32_t count) {
  return RowMerger(graph, groups, count).run(step);
}

}  // namespace understudy::engine
