// RAII wrappers for file descriptors and memory mappings, and anonymous in-memory files.
#pragma once

#include <cerrno>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace understudy::engine {

/// The system's text for `errno`.
std::string last_error();
/// Throws std::system_error. Leave `what` empty if a caller will say what failed.
[[noreturn]] void throw_errno(const std::string& what = "", int error = errno);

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

/// Opens /dev/null on each closed standard stream; call it before opening anything else. A file
/// that took such a number would get the stream's output, and be replaced in a child process.
void occupy_standard_streams();

/// A zero-filled memfd, closed on exec. Only this user's processes can open it, and it disappears
/// with the last of them.
Descriptor memory_file(const char* label, std::size_t size);
Descriptor memory_file(const char* label, std::string_view content);

/// Writes all of `text`, and returns whether it could. A signal handler may call it.
bool write_all(int fd, std::string_view text);

class Mapping {
 public:
  enum class Access { kPrivateRead, kSharedRead, kSharedWrite };

  /// Private, zeroed memory.
  explicit Mapping(std::size_t size);
  /// A whole file. An empty file has no bytes.
  Mapping(const Descriptor& file, Access access);
  /// A part of a file, shared and writable. It is aligned for huge pages if `offset` is.
  Mapping(const Descriptor& file, std::size_t offset, std::size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace understudy::engine
