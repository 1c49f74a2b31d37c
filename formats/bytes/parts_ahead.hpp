// Unpacks the next few parts of a folder on other threads, while the caller takes them in order.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <set>
#include <string>

#include "base/files/descriptor.hpp"
#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

/// A part waits in a nameless file. One that fails, for whatever reason, is left to the caller, who
/// so meets the errors in the order of the parts.
class PartsAhead {
 public:
  using Unpack =
      std::function<void(std::size_t part, std::set<std::string>& packings, const ByteSink& sink)>;

  /// The waiting files lie beside `path`. `unpack` is called on up to `threads` threads at once.
  PartsAhead(std::size_t parts, std::size_t threads, std::string path, Unpack unpack);
  PartsAhead(const PartsAhead&) = delete;
  PartsAhead& operator=(const PartsAhead&) = delete;
  ~PartsAhead() { abandoned_ = true; }

  /// Gives the next part to `sink`, and adds its layers to `packings`. Throws what `unpack` throws.
  void take_next(std::set<std::string>& packings, const ByteSink& sink);

 private:
  struct Waiting {
    Descriptor file;
    std::set<std::string> packings;
  };

  std::optional<Waiting> unpack_to_file(std::size_t part) const;

  std::size_t parts_;
  std::size_t threads_;
  std::string path_;
  Unpack unpack_;
  std::size_t next_ = 0;
  std::atomic<bool> abandoned_ = false;
  /// From `next_` on. It is last, since destroying it waits for the threads.
  std::deque<std::future<std::optional<Waiting>>> started_;
};

}  // namespace understudy::engine
