// Batches and mailboxes: the bytes that jobs send.
#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "messages/protocol/ids.hpp"

namespace understudy::engine {

/// Bytes, aligned to 64, that stay alive as long as any copy of this handle. They are written
/// once, by their creator, before anyone else sees them.
class Payload {
 public:
  Payload() = default;
  Payload(std::shared_ptr<std::byte> data, std::size_t size)
      : data_(std::move(data)), size_(size) {}

  /// Uninitialised bytes on the heap.
  static Payload allocate(std::size_t size);
  static Payload copy_of(std::span<const std::byte> bytes);

  /// Bytes that something else keeps alive.
  static Payload view_of(std::span<std::byte> bytes) {
    return {{std::shared_ptr<void>(), bytes.data()}, bytes.size()};
  }

  std::span<const std::byte> bytes() const { return {data_.get(), size_}; }
  std::span<std::byte> writable_bytes() { return {data_.get(), size_}; }
  std::size_t size() const { return size_; }
  Payload part(std::size_t offset, std::size_t size) const {
    return {{data_, data_.get() + offset}, size};
  }
  void shorten(std::size_t size) { size_ = size; }
  /// Compares the bytes.
  bool operator==(const Payload& other) const;

 private:
  std::shared_ptr<std::byte> data_;
  std::size_t size_ = 0;
};

/// At most 1 MiB of one channel's messages.
struct Batch {
  std::uint32_t channel = 0;
  Payload payload;

  bool operator==(const Batch&) const = default;
};

/// What one worker has sent to another in one round, in the order of sending.
using Batches = boost::container::small_vector<Batch, 1>;

/// One worker's batches for one round, by sender. No list is empty. With hundreds of workers most
/// batches are small, so none has an allocation of its own here.
using Mailbox = boost::container::flat_map<WorkerId, Batches>;

}  // namespace understudy::engine
