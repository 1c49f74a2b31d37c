// A user's file, mapped for reading.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace understudy::engine {

class MappedFile {
 public:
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
