// File descriptors and mappings that close themselves, and files that live in memory.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace understudy::engine {

/// Throws std::system_error for errno.
[[noreturn]] void throw_errno(const std::string& what);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

  /// A name under which this process can open the file again.
  std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }

 private:
  int fd_ = -1;
};

/// Call it before a run opens anything. Otherwise a file or socket would take a closed stream's
/// number and get what was meant for that, and a child's stream would replace it.
void occupy_standard_streams();

/// A file of zeros with no name on any disk, which only this user's processes can open and which
/// is gone with the last of them. It is closed on exec.
Descriptor memory_file(const char* label, std::size_t size);
Descriptor memory_file(const char* label, std::string_view content);

/// Writes all of `text`, and returns whether it could. A signal handler may call it.
bool write_all(int fd, std::string_view text);

class Mapping {
 public:
  /// Private, zeroed memory.
  explicit Mapping(std::size_t size);
  /// A whole file, shared.
  Mapping(const Descriptor& file, bool writable);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace understudy::engine
