// A worker that publishes sends each other worker the values of its exports to it, in their order.
// Its own values stay where they are, as declared state, and it sends itself only a token.
#include <algorithm>
#include <vector>

#include "graph/collectives.hpp"
#include "graph/graph.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy {
namespace {

constexpr std::size_t kChunk = 8192;

std::size_t slot_of(const std::uint32_t* slots, std::size_t source) {
  return slots != nullptr ? slots[source] : source;
}

// Where the slots are `in_order`, most chunks of them have no gap.
template <class T>
void put_in_slots(View<const T> values, const std::uint32_t* slots, bool in_order,
                  std::size_t first, T* arrived) {
  detail::parallel_chunks(values.size(), kChunk, [=](std::size_t begin, std::size_t end) {
    const std::size_t slot = slot_of(slots, first + begin);
    if (in_order && slot_of(slots, first + end - 1) - slot == end - 1 - begin) {
      std::copy_n(&values[begin], end - begin, arrived + slot);
      return;
    }
    for (std::size_t i = begin; i < end; ++i) arrived[slots[first + i]] = values[i];
  });
}

}  // namespace

template <class T>
Published<T>::Published(GraphActor* job, const std::string& name)
    : ChannelBase(job, name), graph_(engine::Graph::of(job)), own_(job, "<" + name + " values>") {}

template <class T>
View<T> Published<T>::write() {
  if (!in_superstep_) throw FatalError("'" + name() + "' can be published only in a superstep");
  written_ = true;
  return own_.write();
}

template <class T>
View<const T> Published<T>::incoming_sums() {
  if (!in_superstep_) throw FatalError("'" + name() + "' can be read only in a superstep");
  if (any_arrived_ && graph_->partition().has_weights()) {
    sum_with_weights();
  } else if (any_arrived_) {
    graph_->pull_layout().sum<T>(arrived_, sums_);
  } else {
    std::ranges::fill(sums_, T{0});
  }
  return {sums_.data(), sums_.size()};
}

template <class T>
void Published<T>::sum_with_weights() {
  constexpr std::size_t kRows = 1024;
  detail::parallel_chunks(sums_.size(), kRows, [&](std::size_t begin, std::size_t end) {
    const auto [offsets, sources, weights] = graph_->partition().in_rows();
    const T* values = arrived_.data();
    for (std::size_t row = begin; row < end; ++row) {
      T sum = 0;
      for (std::uint64_t edge = offsets[row]; edge < offsets[row + 1]; ++edge) {
        sum += static_cast<T>(static_cast<double>(values[sources[edge]]) * weights[edge]);
      }
      sums_[row] = sum;
    }
  });
}

template <class T>
void Published<T>::before_prepare() {
  const engine::Partition& partition = graph_->partition();
  if (!partition.has_in_edges()) {
    throw FatalError("'" + name() + "' works only if the job's needs() asks for in-edges");
  }
  const bool weighted = partition.has_weights();
  slots_ = weighted ? nullptr : graph_->pull_layout().slots().data();
  arrived_ = detail::Array<T>(weighted ? partition.sources.items.size()
                                       : graph_->pull_layout().slot_count());
  sums_ = detail::Array<T>(partition.ids.size());
}

// The values are taken now, before the job can overwrite this worker's own.
template <class T>
void Published<T>::before_superstep(Step& step) {
  const std::span<const ReceivedBatch> batches = step.post().received(channel());
  any_arrived_ = !batches.empty();
  if (any_arrived_) receive(batches);
  in_superstep_ = true;
  written_ = false;
}

template <class T>
void Published<T>::receive(std::span<const ReceivedBatch> batches) {
  const detail::Array<std::uint64_t>& firsts = graph_->partition().sources.offsets;
  const bool in_order = slots_ == nullptr || graph_->pull_layout().keeps_order();
  auto batch = batches.begin();
  for (int sender = 0; sender < job().workers(); ++sender) {
    std::uint64_t source = firsts[sender];
    for (; batch != batches.end() && batch->sender == sender; ++batch) {
      const std::span<const T> sent = engine::items_of<T>(*batch);
      const auto values = sender == job().worker() ? own_.read() : View(sent.data(), sent.size());
      put_in_slots(values, slots_, in_order, source, arrived_.data());
      source += values.size();
    }
    for (; source < firsts[sender + 1]; ++source) arrived_[slot_of(slots_, source)] = 0;
  }
}

template <class T>
void Published<T>::after_superstep(Step& step) {
  in_superstep_ = false;
  if (!written_) return;
  step.post().draft(channel(), job().worker(), 1).bytes[0] = std::byte{1};
  for (int to = 0; to < job().workers(); ++to) send(step.post(), to);
}

template <class T>
void Published<T>::send(detail::Post& post, int to) const {
  constexpr std::size_t kBatchValues = detail::Post::kMaxBatchBytes / sizeof(T);
  const View<const T> own = own_.read();
  for (std::span<const std::uint32_t> left = graph_->partition().exports[to]; !left.empty();) {
    const std::size_t count = std::min(kBatchValues, left.size());
    auto* values = reinterpret_cast<T*>(post.draft(channel(), to, count * sizeof(T)).bytes.data());
    detail::parallel_chunks(count, kChunk, [=](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) values[i] = own[left[i]];
    });
    left = left.subspan(count);
  }
}

template class Published<double>;
template class Published<float>;
template class Published<std::int64_t>;

}  // namespace understudy
