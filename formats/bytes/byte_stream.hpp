// Callbacks that stream bytes in blocks, from a file to its reader or from a writer to its file.
#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

namespace understudy::engine {

using ByteSink = std::function<void(std::string_view bytes)>;

/// Returns the next block, which is valid until the next call. It is empty only at the end.
using ByteSource = std::function<std::string_view()>;

/// Bytes cannot be unpacked. A caller that knows the file name turns this into an InputError.
class BadBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace understudy::engine
