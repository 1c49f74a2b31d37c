// A worker that publishes sends each other worker the values of its exports to it, in their order.
// Its own values stay where they are, as declared state, and it sends itself only a token.
#include <algorithm>
#include <utility>
#include <vector>

#include "graph/device_graph.hpp"
#include "graph/graph.hpp"
#include "graph/load/collectives.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy {
namespace {

constexpr std::size_t kValuesPerTask = 8192;

std::size_t slot_of(const std::uint32_t* slots, std::size_t source) {
  return slots != nullptr ? slots[source] : source;
}

// Where the slots are `in_order`, most chunks of them have no gap.
template <class T>
void put_in_slots(View<const T> values, const std::uint32_t* slots, bool in_order,
                  std::size_t first, T* arrived) {
  detail::parallel_chunks(values.size(), kValuesPerTask, [=](std::size_t begin, std::size_t end) {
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
  if (std::exchange(own_unplaced_, false)) place(own_.read(), first_own_source());
  written_ = true;
  return own_.write();
}

template <class T>
View<const T> Published<T>::incoming_sums() {
  if (!in_superstep_) throw FatalError("'" + name() + "' can be read only in a superstep");
  if (updated_) throw FatalError("'" + name() + "' cannot be read after its update in a superstep");
  if (!std::exchange(summed_, true)) sum();
  return sums_.read().part(0, graph_->partition().ids.size());
}

template <class T>
bool Published<T>::sums_by_tile() const {
  return in_superstep_ && own_unplaced_ &&
         graph_->pull_layout().tiles_start_at_multiples_of(detail::kKernelChunk);
}

template <class T>
void Published<T>::update_by_tile(
    const std::function<void(std::size_t, std::span<const T>)>& visit) {
  own_unplaced_ = false;
  written_ = updated_ = true;
  const View<const T> own = own_.read();
  graph_->pull_layout().sum_by_tile<T>(
      arrived_, {first_own_source(), {own.data(), own.size()}}, sums_,
      [&](std::size_t first, std::span<const T> sums) {
        for (std::size_t at = 0; at < sums.size(); at += detail::kKernelChunk) {
          visit(first + at, sums.subspan(at, std::min(detail::kKernelChunk, sums.size() - at)));
        }
      });
}

template <class T>
std::size_t Published<T>::first_own_source() const {
  return graph_->partition().sources.offsets[job().worker()];
}

template <class T>
void Published<T>::sum() {
  engine::Gpu* gpu = engine::current_gpu();
  if (!any_arrived_ && gpu != nullptr) {
    gpu->clear(sums_.write().data(), sums_.size() * sizeof(T));
  } else if (!any_arrived_) {
    std::ranges::fill(sums_, T{0});
  } else if (gpu != nullptr) {
    gpu->kernels().of<T>().pull(graph_->device_layout(), arrived_.read(), sums_.write());
  } else if (graph_->partition().has_weights()) {
    sum_with_weights();
  } else if (std::exchange(own_unplaced_, false)) {
    const View<const T> own = own_.read();
    graph_->pull_layout().sum<T>(arrived_, sums_, {first_own_source(), {own.data(), own.size()}});
  } else {
    graph_->pull_layout().sum<T>(arrived_, sums_);
  }
}

template <class T>
void Published<T>::sum_with_weights() {
  constexpr std::size_t kRows = 1024;
  detail::parallel_chunks(sums_.size(), kRows, [&](std::size_t begin, std::size_t end) {
    const auto [offsets, sources, weights] = graph_->partition().in_rows();
    const T* values = arrived_.data();
    T* sums = sums_.data();
    for (std::size_t row = begin; row < end; ++row) {
      T sum = 0;
      for (std::uint64_t edge = offsets[row]; edge < offsets[row + 1]; ++edge) {
        sum += static_cast<T>(static_cast<double>(values[sources[edge]]) * weights[edge]);
      }
      sums[row] = sum;
    }
  });
}

template <class T>
void Published<T>::before_prepare() {
  const engine::Partition& partition = graph_->partition();
  if (!partition.has_in_edges()) {
    throw FatalError("'" + name() + "' works only if the job's needs() asks for in-edges");
  }
  const bool on_device = engine::current_gpu() != nullptr;
  const bool blocked = !on_device && !partition.has_weights();
  slots_ = blocked ? graph_->pull_layout().slots().data() : nullptr;
  arrived_.resize(blocked ? graph_->pull_layout().slot_count() : partition.sources.items.size());
  sums_.resize(on_device ? graph_->device_layout().sum_count : partition.ids.size());
  // Copy to the GPU now, so that the time counts as loading.
  arrived_.write();
  sums_.write();
  engine::for_kernels(partition.out_degrees);
  engine::for_kernels(partition.exports.items);
}

// This worker's own values are taken before the job can overwrite them: now, or else by the first
// call of `write` or `incoming_sums`.
template <class T>
void Published<T>::before_superstep(Step& step) {
  const std::span<const ReceivedBatch> batches =
      detail::StepAccess::batch_io(step).received(channel());
  any_arrived_ = !batches.empty();
  own_unplaced_ = summed_ = updated_ = false;
  if (any_arrived_) receive(batches);
  in_superstep_ = true;
  written_ = false;
}

template <class T>
void Published<T>::receive(std::span<const ReceivedBatch> batches) {
  const detail::Array<std::uint64_t>& firsts = graph_->partition().sources.offsets;
  auto batch = batches.begin();
  for (int sender = 0; sender < job().workers(); ++sender) {
    std::uint64_t source = firsts[sender];
    const auto take = [&](std::span<const T> values) {
      if (engine::current_gpu() != nullptr) {
        place(detail::DeviceArray<T>(values).read(), source);
      } else {
        place({values.data(), values.size()}, source);
      }
      source += values.size();
    };
    for (; batch != batches.end() && batch->sender == sender; ++batch) {
      if (sender != job().worker()) {
        take(engine::items_of<T>(*batch));
        continue;
      }
      own_unplaced_ = slots_ != nullptr && graph_->pull_layout().is_local();
      if (!own_unplaced_) place(own_.read(), source);
      source = firsts[sender + 1];
    }
    if (source < firsts[sender + 1]) take(std::vector<T>(firsts[sender + 1] - source));
  }
}

template <class T>
void Published<T>::place(View<const T> values, std::size_t first_source) {
  if (engine::current_gpu() != nullptr) {
    const auto slots = graph_->device_layout().slots.read().part(first_source, values.size());
    engine::device_kernels().of<T>().scatter(values, slots, arrived_.write());
    return;
  }
  const bool in_order = slots_ == nullptr || graph_->pull_layout().keeps_order();
  put_in_slots(values, slots_, in_order, first_source, arrived_.data());
}

template <class T>
void Published<T>::after_superstep(Step& step) {
  in_superstep_ = false;
  if (!written_) return;
  detail::StepAccess::batch_io(step).draft(channel(), job().worker(), 1).bytes[0] = std::byte{1};
  for (int to = 0; to < job().workers(); ++to) send(detail::StepAccess::batch_io(step), to);
}

template <class T>
void Published<T>::send(detail::BatchIo& batch_io, int to) const {
  constexpr std::size_t kBatchValues = detail::BatchIo::kMaxBatchBytes / sizeof(T);
  const View<const T> own = own_.read();
  const View<const Vertex> exports = engine::exports_for_kernels(graph_->partition(), to);
  for (std::size_t done = 0; done < exports.size(); done += kBatchValues) {
    const auto part = exports.part(done, std::min(kBatchValues, exports.size() - done));
    const std::span<std::byte> bytes = batch_io.draft(channel(), to, part.size() * sizeof(T)).bytes;
    if (engine::Gpu* gpu = engine::current_gpu()) {
      detail::DeviceArray<T> values(part.size());
      gpu->kernels().of<T>().gather(own, part, values.write());
      gpu->download(bytes.data(), values.read().data(), bytes.size());
      continue;
    }
    auto* values = reinterpret_cast<T*>(bytes.data());
    detail::parallel_chunks(part.size(), kValuesPerTask, [=](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) values[i] = own[part[i]];
    });
  }
}

template class Published<double>;
template class Published<float>;
template class Published<std::int64_t>;

}  // namespace understudy
