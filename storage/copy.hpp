// Copies a file between any two places of a file system.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "base/files/file_system.hpp"

namespace understudy::engine {

/// Gives a file's bytes to `take`, a block at a time. Throws std::system_error.
inline void read_blocks(FileSystem& files, const std::filesystem::path& path,
                        const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<File> file = files.open(path, FileSystem::Mode::kRead);
  std::string block(std::size_t{1} << 20U, '\0');
  std::uint64_t offset = 0;
  while (const std::size_t count = file->read(offset, std::as_writable_bytes(std::span(block)))) {
    take(std::string_view(block).substr(0, count));
    offset += count;
  }
}

/// `to` must not exist. Throws std::system_error.
inline void copy_blocks(FileSystem& files, const std::filesystem::path& from,
                        const std::filesystem::path& to) {
  const std::unique_ptr<File> copy = files.open(to, FileSystem::Mode::kCreate);
  std::uint64_t offset = 0;
  read_blocks(files, from, [&](std::string_view bytes) {
    copy->write(offset, std::array{std::as_bytes(std::span(bytes))});
    offset += bytes.size();
  });
  copy->close();
}

}  // namespace understudy::engine
