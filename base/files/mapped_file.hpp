// A `Mapping` of a user's file, with errors that name the file, even if it shrinks.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/files/descriptor.hpp"

namespace understudy::engine {

/// Reading past the end of a truncated file raises SIGBUS. A `FaultListener` gets the signal first,
/// then any earlier handler. Without either, the process prints the file's name and exits.
class MappedFile {
 public:
  /// Follows the file's path in that error message.
  static constexpr const char* kFault =
      " changed while the run was using it: it has become shorter, or its disk has failed";

  class FaultListener {
   public:
    /// It is called on the faulting thread. If it returns true, that thread sleeps forever.
    explicit FaultListener(std::function<bool(const std::string& path)> listener);
    FaultListener(const FaultListener&) = delete;
    FaultListener& operator=(const FaultListener&) = delete;
    ~FaultListener();

    const std::function<bool(const std::string& path)> on_fault;
  };

  /// Throws InputError unless `path` is a regular file that can be read.
  explicit MappedFile(std::string path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const std::string& path() const { return path_; }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(mapping_.bytes().data()), mapping_.bytes().size()};
  }

 private:
  std::string path_;
  Mapping mapping_;
};

}  // namespace understudy::engine
