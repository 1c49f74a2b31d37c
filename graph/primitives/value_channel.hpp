// Values for some places of an array that two workers both know, sent as a dense run or as sparse
// updates, whichever is smaller.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "understudy/detail/channel.hpp"

namespace understudy::engine {

/// A batch is this header, then the places if it is sparse, and then `count` values.
struct ValuesHead {
  static constexpr std::uint32_t kSparse = UINT32_MAX;

  std::uint32_t first;  ///< The place of a dense run's first value, or `kSparse`.
  std::uint32_t count;

  /// Places come in pairs, so that the values are aligned.
  std::size_t places() const { return first == kSparse ? count + count % 2 : 0; }
};

/// The places below `count` for which `chosen(place)` holds, ascending.
template <class Chosen>
std::vector<std::uint32_t> places_where(std::size_t count, const Chosen& chosen) {
  std::vector<std::uint32_t> places(count + 1);
  std::size_t size = 0;
  for (std::uint32_t place = 0; place < count; ++place) {
    places[size] = place;
    size += chosen(place) ? 1 : 0;
  }
  places.resize(size);
  return places;
}

/// Calls `take(place, value)` for each value in a batch from `ValueChannel::send`.
template <class T, class Take>
void read_values(const ReceivedBatch& batch, const Take& take) {
  const auto* head = reinterpret_cast<const ValuesHead*>(batch.bytes.data());
  const auto [first, count] = *head;
  const auto* places = reinterpret_cast<const std::uint32_t*>(head + 1);
  const auto* values = reinterpret_cast<const T*>(places + head->places());
  for (std::uint32_t i = 0; i < count; ++i) {
    take(first == ValuesHead::kSparse ? places[i] : first + i, values[i]);
  }
}

/// A channel of a primitive, which declares it as a member.
class ValueChannel final : public detail::ChannelBase {
 public:
  ValueChannel(Job* job, const std::string& owner, const std::string& part)
      : ChannelBase(job, "<" + owner + " " + part + ">"), owner_(owner) {}

  /// Makes it usable until the end of the superstep, after its owner's `after_superstep`.
  void open(Step& step) { batch_io_ = &detail::StepAccess::batch_io(step); }

  void require_open() const {
    if (batch_io_ == nullptr) throw FatalError("'" + owner_ + "' can do this only in a superstep");
  }

  std::span<const ReceivedBatch> received() const {
    require_open();
    return batch_io_->received(channel());
  }

  std::byte* draft(int to, std::size_t bytes) {
    require_open();
    return batch_io_->draft(channel(), to, bytes).bytes.data();
  }

  /// Sends `value(place)` for the ascending `places`, or else for all that are below `all`. It asks
  /// for each once, in order.
  template <class T, class Value>
  void send(int to, std::size_t all, std::span<const std::uint32_t> places, const Value& value) {
    constexpr std::size_t kPair = sizeof(std::uint32_t) + sizeof(T);
    constexpr std::size_t kMost = detail::BatchIo::kMaxBatchBytes / kPair - sizeof(ValuesHead);
    const bool dense = all * sizeof(T) < places.size() * kPair;
    for (std::size_t done = 0, total = dense ? all : places.size(); done < total; done += kMost) {
      const ValuesHead head{dense ? static_cast<std::uint32_t>(done) : ValuesHead::kSparse,
                            static_cast<std::uint32_t>(std::min(kMost, total - done))};
      const std::size_t lead = sizeof head + head.places() * sizeof(std::uint32_t);
      std::byte* bytes = draft(to, lead + head.count * sizeof(T));
      std::memset(bytes + lead - sizeof head, 0, sizeof head);  // Clears any padding place.
      std::memcpy(bytes, &head, sizeof head);
      if (!dense) std::memcpy(bytes + sizeof head, &places[done], head.count * sizeof(places[0]));
      auto* values = reinterpret_cast<T*>(bytes + lead);
      for (std::uint32_t i = 0; i < head.count; ++i) {
        values[i] = value(dense ? head.first + i : places[done + i]);
      }
    }
  }

  /// Sends this worker a batch of no values, so that there is another superstep.
  void keep_running() {
    std::memset(draft(job().worker(), sizeof(ValuesHead)), 0, sizeof(ValuesHead));
  }

 private:
  void after_superstep(Step& /*step*/) override { batch_io_ = nullptr; }
  detail::TypeTag stored_type() const override { return detail::tagged<>("value_channel"); }

  std::string owner_;
  detail::BatchIo* batch_io_ = nullptr;
};

}  // namespace understudy::engine
