#include "formats/bytes/parts_ahead.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace understudy::engine {

PartsAhead::PartsAhead(std::size_t parts, std::size_t threads, std::string path, Unpack unpack)
    : parts_(parts), threads_(threads), path_(std::move(path)), unpack_(std::move(unpack)) {}

void PartsAhead::take_next(std::set<std::string>& packings, const ByteSink& sink) {
  while (threads_ > 1 && started_.size() < threads_ && next_ + started_.size() < parts_) {
    started_.push_back(std::async(&PartsAhead::unpack_to_file, this, next_ + started_.size()));
  }
  const std::size_t part = next_++;
  if (started_.empty()) return unpack_(part, packings, sink);
  std::optional<Waiting> waiting = started_.front().get();
  started_.pop_front();
  if (!waiting) return unpack_(part, packings, sink);
  packings.merge(waiting->packings);
  const Mapping plain(waiting->file, Mapping::Access::kSharedRead);
  if (plain.bytes().empty()) return;
  sink({reinterpret_cast<const char*>(plain.bytes().data()), plain.bytes().size()});
}

std::optional<PartsAhead::Waiting> PartsAhead::unpack_to_file(std::size_t part) const try {
  std::string name = path_ + ".XXXXXX";
  Waiting waiting{Descriptor(::mkostemp(name.data(), O_CLOEXEC))};
  if (!waiting.file) return std::nullopt;
  ::unlink(name.c_str());
  unpack_(part, waiting.packings, [&](std::string_view bytes) {
    if (abandoned_ || !write_all(waiting.file.get(), bytes)) throw_errno();
  });
  return waiting;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace understudy::engine
