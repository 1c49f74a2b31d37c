// `Gather<T>`: an all-gather, for what no aggregate can fold.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "understudy/detail/channel.hpp"
#include "understudy/storable.hpp"

namespace understudy {

/// Values of any storable type that every worker sees in the next superstep, or in `finish`. It
/// does not keep the run going.
///
///     Gather<std::string> names{this, "names"};   // names.add(text) now, *names next
template <class T>
class Gather final : public detail::Collective {
 public:
  using Collective::Collective;

  /// Any number of times in a superstep, or not at all.
  void add(const T& value) { added_(true, value); }

  /// All that was added in the last superstep: by worker, then in the order of adding.
  const std::vector<T>& operator*() const { return all_; }
  const std::vector<T>* operator->() const { return &all_; }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<T>("gather"); }
  std::size_t value_bytes() const override { return sizeof(T); }

  void send(detail::BatchIo& batch_io, bool /*relayed*/) override {
    const std::string bytes = added_.take();
    send_bytes(batch_io, detail::BatchIo::kEveryone, std::as_bytes(std::span(bytes)));
  }

  void receive(const detail::BatchIo& batch_io) override {
    require_nothing_added(added_.take().empty());
    std::vector<std::byte> bytes;
    for (const ReceivedBatch& batch : batch_io.received(channel())) {
      bytes.insert(bytes.end(), batch.bytes.begin(), batch.bytes.end());
    }
    all_.clear();
    for (Reader in(bytes); !in.at_end();) {
      bool marker = false;  // It gives even an empty value a byte.
      T value{};
      in(marker, value);
      all_.push_back(std::move(value));
    }
  }

  Writer added_;
  std::vector<T> all_;
};

}  // namespace understudy
