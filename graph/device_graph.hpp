// Hands a partition's arrays and received batches to the GPU kernels.
#pragma once

#include <cstdint>

#include "graph/partition.hpp"
#include "graph/primitives/value_channel.hpp"
#include "kernels/device_kernels.hpp"

namespace understudy::engine {

inline const DeviceKernels& device_kernels() { return current_gpu()->kernels(); }

/// One side of a partition, for this thread's kernels.
inline detail::EdgeRows rows_for_kernels(const Grouped<std::uint32_t>& edges,
                                         const PackedWeights& weights) {
  return {for_kernels(edges.offsets).data(),
          for_kernels(edges.items).data(),
          {for_kernels<std::byte>(weights).data(), weights.view(edges.items.size()).width()}};
}

inline detail::EdgeRows out_rows_for_kernels(const Partition& partition) {
  return rows_for_kernels(partition.outgoing(), partition.outgoing_weights());
}

inline View<const Vertex> exports_for_kernels(const Partition& partition, int to) {
  const Grouped<std::uint32_t>& exports = partition.exports;
  return for_kernels(exports.items).part(exports.offsets[to], exports[to].size());
}

/// Sends each batch from `ValueChannel::send` to the device as it is, and calls `take(Updates<T>)`.
template <class T, class Take>
void upload_updates(const ValueChannel& channel, const Partition& partition, const Take& take) {
  for (const ReceivedBatch& batch : channel.received()) {
    const auto* head = reinterpret_cast<const ValuesHead*>(batch.bytes.data());
    if (head->count == 0) continue;
    const DeviceArray<std::byte> body(batch.bytes.subspan(sizeof *head));
    const auto* places = reinterpret_cast<const std::uint32_t*>(body.read().data());
    const bool sparse = head->first == ValuesHead::kSparse;
    take(
        Updates<T>{exports_for_kernels(partition, batch.sender).data() + (sparse ? 0 : head->first),
                   sparse ? places : nullptr,
                   {reinterpret_cast<const T*>(places + head->places()), head->count}});
  }
}

}  // namespace understudy::engine
