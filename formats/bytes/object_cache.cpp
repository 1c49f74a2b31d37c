#include "formats/bytes/object_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <future>

#include "base/checksum.hpp"
#include "storage/storage.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// A multiple of every page size.
constexpr std::size_t kBlockBytes = std::size_t{64} << 10U;
constexpr std::size_t kBlocksInRequest = 64;
constexpr std::size_t kParallelRequests = 8;

// The lock belongs to its descriptor, and so keeps threads apart as well as processes.
Descriptor lock_range(const std::string& path, std::size_t offset, std::size_t size) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  struct flock range {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(offset),
    .l_len = static_cast<off_t>(size)
  };
  if (!file || TEMP_FAILURE_RETRY(::fcntl(file.get(), F_OFD_SETLKW, &range)) != 0) throw_errno();
  return file;
}

}  // namespace

// Nothing is synced, so what an earlier boot wrote may be incomplete.
std::string host_local_name(const std::string& unpacked, const ObjectListing& listing) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  utsname system{};
  ::uname(&system);
  const std::string text = fmt::format("{} {} {}", boot, system.nodename, encode(listing));
  const Fingerprint hash = fingerprint(std::as_bytes(std::span(text)));
  return fmt::format("{}.{:016x}{:016x}", unpacked, hash.high, hash.low);
}

ObjectCache::ObjectCache(const ObjectListing& listing, const std::string& unpacked)
    : objects_(listing.parts), first_blocks_{0} {
  for (const ObjectInfo& object : objects_)
    first_blocks_.push_back(first_blocks_.back() + (object.size + kBlockBytes - 1) / kBlockBytes);
  readable_.resize(first_blocks_.back());
  const std::size_t size = readable_.size() * (kBlockBytes + 1);
  try {
    if (unpacked.empty()) {
      file_ = memory_file("understudy-objects", size);
      path_ = file_.path();
    } else {
      path_ = host_local_name(unpacked, listing) + ".fetched";
      ::mkdir(std::filesystem::path(path_).parent_path().c_str(), 0700);
      file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
      if (!file_ || ::ftruncate(file_.get(), static_cast<off_t>(size)) != 0) throw_errno();
    }
    const std::span mapped = mapping_.emplace(file_, Mapping::Access::kSharedRead).bytes();
    if (size != 0 && ::mprotect(mapped.data(), size, PROT_NONE) != 0) throw_errno();
  } catch (const std::system_error& error) {
    fail_to_keep(error);
  }
}

std::string_view ObjectCache::bytes(std::size_t object) const {
  return {start() + first_blocks_[object] * kBlockBytes, objects_[object].size};
}

void ObjectCache::fetch_all() const {
  std::vector<std::string_view> pieces;
  while (pieces.size() < objects_.size()) pieces.push_back(bytes(pieces.size()));
  fetch(pieces);
}

void ObjectCache::fetch(std::span<const std::string_view> pieces) const {
  const std::vector<Blocks> wanted = unreadable_among(pieces);
  fetch_in_parallel(wanted);
  const std::scoped_lock lock(mutex_);
  for (const auto& [object, begin, end] : wanted) {
    const std::span blocks =
        mapping_->bytes().subspan(begin * kBlockBytes, (end - begin) * kBlockBytes);
    if (::mprotect(blocks.data(), blocks.size(), PROT_READ) != 0) throw std::bad_alloc();
    for (std::size_t block = begin; block < end; ++block) readable_[block] = true;
  }
}

void ObjectCache::prefetch(std::span<const std::string_view> pieces) const {
  fetch_in_parallel(unreadable_among(pieces));
}

std::string ObjectCache::copy_of(std::string_view piece) const try {
  prefetch({&piece, 1});
  std::string copy(piece.size(), '\0');
  const std::unique_ptr<File> file = real_file_system().open(path_, FileSystem::Mode::kRead);
  copy.resize(file->read(piece.data() - start(), std::as_writable_bytes(std::span(copy))));
  return copy;
} catch (const std::system_error& error) {
  fail_to_keep(error);
}

void ObjectCache::fetch_in_parallel(std::span<const Blocks> wanted) const {
  std::atomic<std::size_t> next = 0;
  const auto fetch_some = [&] {
    try {
      for (std::size_t at = next++; at < wanted.size(); at = next++) fetch_unmarked(wanted[at]);
    } catch (...) {
      next = wanted.size();
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(kParallelRequests, wanted.size()))
    helpers.push_back(std::async(fetch_some));
  fetch_some();
  for (std::future<void>& helper : helpers) helper.get();
}

// All processes cut their requests at the same places, so that one's lock blocks one of another's.
std::vector<ObjectCache::Blocks> ObjectCache::unreadable_among(
    std::span<const std::string_view> pieces) const {
  std::vector<Blocks> wanted;
  const std::scoped_lock lock(mutex_);
  for (const std::string_view piece : pieces) {
    if (piece.empty()) continue;
    const std::size_t offset = piece.data() - start();
    std::size_t block = offset / kBlockBytes;
    const std::size_t object =
        std::ranges::upper_bound(first_blocks_, block) - first_blocks_.begin() - 1;
    for (; block * kBlockBytes < offset + piece.size(); ++block) {
      if (readable_.at(block)) continue;
      const bool is_cut = (block - first_blocks_[object]) % kBlocksInRequest == 0;
      if (is_cut || wanted.empty() || wanted.back().end != block) wanted.push_back({object, block});
      wanted.back().end = block + 1;
    }
  }
  return wanted;
}

void ObjectCache::fetch_unmarked(const Blocks& blocks) const try {
  constexpr std::byte kFetched{1};
  std::vector<std::byte> marks(blocks.end - blocks.begin);
  const std::size_t marks_at = first_blocks_.back() * kBlockBytes + blocks.begin;
  const Descriptor locked = lock_range(path_, marks_at, marks.size());
  if (::pread(locked.get(), marks.data(), marks.size(), static_cast<off_t>(marks_at)) < 0)
    throw_errno();
  for (auto first = marks.begin();
       (first = std::find(first, marks.end(), std::byte{0})) != marks.end();) {
    const auto last = std::find(first, marks.end(), kFetched);
    const Blocks missing{blocks.object, blocks.begin + (first - marks.begin()),
                         blocks.begin + (last - marks.begin())};
    const std::size_t end =
        first_blocks_[blocks.object] * kBlockBytes + bytes(blocks.object).size();
    const Mapping buffer(std::min(end, missing.end * kBlockBytes) - missing.begin * kBlockBytes);
    download(missing, buffer.bytes());
    store(missing.begin * kBlockBytes, buffer.bytes());
    std::fill(first, last, kFetched);
    store(marks_at, marks);
  }
} catch (const std::system_error& error) {
  fail_to_keep(error);
}

void ObjectCache::download(const Blocks& blocks, std::span<std::byte> buffer) const {
  const ObjectInfo& object = objects_[blocks.object];
  const std::size_t offset = (blocks.begin - first_blocks_[blocks.object]) * kBlockBytes;
  try {
    if (storage().s3().read(object, offset, buffer) == buffer.size()) return;
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (cause != ESTALE && cause != ENOENT) throw_as_input_failure(error);
  }
  throw InputError(
      object.url +
      " changed while the run was using it; the run can continue only with its old content");
}

// The file is closed each time, since NFS may report a failed write only then.
void ObjectCache::store(std::size_t offset, std::span<const std::byte> bytes) const {
  const std::unique_ptr<File> file = real_file_system().open(path_, FileSystem::Mode::kOverwrite);
  file->write(offset, {&bytes, 1});
  file->close();
}

void ObjectCache::fail_to_keep(const std::system_error& error) const {
  if (error.code().value() == ENOMEM) throw std::bad_alloc();
  throw FatalError(fmt::format("cannot use {}: {}; what is fetched of {} is kept there", path_,
                               error.code().message(), objects_.front().url));
}

}  // namespace understudy::engine
