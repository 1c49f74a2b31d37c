// The bytes of objects in a bucket, which are fetched by range and kept for all workers of a host.
//
// The objects lie in one sparse file, followed by a mark for each block. A block is marked only
// after its bytes are written, and is fetched under a lock on its mark. So a process may die at any
// time, and two processes never fetch the same block.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/descriptor.hpp"
#include "formats/bytes/object_listing.hpp"

namespace understudy::engine {

/// A name that starts with `unpacked`, and differs between hosts, boots and listings.
std::string host_local_name(const std::string& unpacked, const ObjectListing& listing);

/// Thread-safe.
class ObjectCache {
 public:
  /// For the parts of `listing`. `unpacked` is as in `Source`. Fetches nothing yet.
  ObjectCache(const ObjectListing& listing, const std::string& unpacked);

  const std::vector<ObjectInfo>& objects() const { return objects_; }
  /// Touching a block before `fetch` has been called for it raises SIGSEGV.
  std::string_view bytes(std::size_t object) const;

  /// Makes a piece of `bytes` readable, with several requests at once. Throws InputError if an
  /// object has changed, and TransientError if the store cannot be reached.
  void fetch(std::string_view piece) const { fetch(std::span(&piece, 1)); }
  void fetch_all() const;

  // For many scattered pieces, each of which would count against the kernel's limit on mappings.
  /// Brings pieces to this host, but leaves them unreadable.
  void prefetch(std::span<const std::string_view> pieces) const;
  std::string copy_of(std::string_view piece) const;

 private:
  /// Consecutive blocks of one object.
  struct Blocks {
    std::size_t object = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  const char* start() const { return reinterpret_cast<const char*>(mapping_->bytes().data()); }
  std::vector<Blocks> unreadable_among(std::span<const std::string_view> pieces) const;
  void fetch(std::span<const std::string_view> pieces) const;
  void fetch_in_parallel(std::span<const Blocks> wanted) const;
  void fetch_unmarked(const Blocks& blocks) const;
  void download(const Blocks& blocks, std::span<std::byte> buffer) const;
  void store(std::size_t offset, std::span<const std::byte> bytes) const;
  [[noreturn]] void fail_to_keep(const std::system_error& error) const;

  std::vector<ObjectInfo> objects_;
  std::vector<std::size_t> first_blocks_;  ///< Of each object, and then the number of all blocks.
  std::string path_;
  Descriptor file_;
  std::optional<Mapping> mapping_;
  mutable std::mutex mutex_;
  mutable std::vector<bool> readable_;
};

}  // namespace understudy::engine
