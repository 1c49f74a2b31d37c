// A user's file, mapped for reading.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace understudy::engine {

/// Touching a page that the file no longer has raises SIGBUS. A `FaultListener` gets that first,
/// and then any handler that the process had. Without either, the process names the file and exits.
class MappedFile {
 public:
  /// What follows the file's path in such a message.
  static constexpr const char* kFault =
      " changed while the run was using it: it has become shorter, or its disk has failed";

  class FaultListener {
   public:
    /// It is called on the faulting thread. If it returns true, that thread sleeps for good.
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
  std::string_view text() const { return {static_cast<const char*>(address_), size_}; }

 private:
  std::string path_;
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace understudy::engine
