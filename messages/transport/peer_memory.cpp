#include "messages/transport/peer_memory.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <string>
#include <system_error>

namespace understudy::engine {
namespace {

std::shared_ptr<Mapping> map_segment(const SharedLocation& location) {
  // O_PATH pins the file without opening it, since the pid or the fd may have been reused.
  const std::string path =
      "/proc/" + std::to_string(location.pid) + "/fd/" + std::to_string(location.fd);
  const Descriptor pinned(::open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status {};
  if (!pinned || ::fstat(pinned.get(), &status) != 0) return nullptr;
  if (!S_ISREG(status.st_mode) || status.st_nlink != 0 || status.st_ino != location.inode) {
    return nullptr;
  }
  const Descriptor file(::open(pinned.path().c_str(), O_RDONLY | O_CLOEXEC));
  try {
    return file ? std::make_shared<Mapping>(file, Mapping::Access::kSharedRead) : nullptr;
  } catch (const std::system_error&) {
    return nullptr;
  }
}

}  // namespace

std::optional<Payload> PeerMemory::read(Address sender, const SharedLocation& location) {
  Segments& segments = senders_[sender.worker];
  if (segments.attempt != sender.attempt) segments = {sender.attempt};
  std::shared_ptr<Mapping>& mapping = segments.by_inode[location.inode];
  if (!mapping) mapping = map_segment(location);
  if (!mapping) return std::nullopt;
  const std::span<std::byte> bytes = mapping->bytes();
  if (location.offset > bytes.size() || location.size > bytes.size() - location.offset) {
    return std::nullopt;
  }
  return Payload({mapping, bytes.data() + location.offset}, location.size);
}

}  // namespace understudy::engine
