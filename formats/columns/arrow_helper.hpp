// A Python process in which Apache Arrow reads and writes Parquet. Arrow brings its own C++ library
// and OpenSSL, so it cannot be loaded into this process. python/understudy/_parquet.py is its code.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/files/descriptor.hpp"
#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {

class ObjectCache;

/// If the helper fails, a call throws InputError, or TransientError if it was killed. It ends with
/// this object, or when it finds that this process has died.
class ArrowHelper {
 public:
  /// `task` is "read", "write" or "check". `subject` is the file that errors name.
  ArrowHelper(const char* task, std::string subject);
  ArrowHelper(const ArrowHelper&) = delete;
  ArrowHelper& operator=(const ArrowHelper&) = delete;
  ~ArrowHelper();

  /// Lets the helper ask for ranges of these objects during `ask`. It never contacts a store
  /// itself.
  void read_from(const ObjectCache& objects) { objects_ = &objects; }

  /// Sends `bytes`, and gives `sink` what the helper writes in the meantime.
  void send(std::string_view bytes, const ByteSink& sink);
  /// Sends a request, and returns the answer from shared memory. It is valid until the next call.
  std::string_view ask(std::string_view request);
  /// Ends the helper's input, gives `sink` the rest of its output, and waits for its success.
  void finish(const ByteSink& sink);

 private:
  bool receive(const ByteSink& sink);
  void send_range(std::string_view request, const ByteSink& sink);
  void reap();
  [[noreturn]] void fail();

  std::string subject_;
  const ObjectCache* objects_ = nullptr;
  Descriptor socket_;
  Descriptor answers_ = memory_file("understudy-columns", std::size_t{0});
  Descriptor errors_ = memory_file("understudy-arrow-errors", std::size_t{0});
  std::optional<Mapping> mapped_;
  pid_t pid_ = 0;
  int status_ = 0;
};

}  // namespace understudy::engine
