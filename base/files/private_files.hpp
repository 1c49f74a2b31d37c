// Small files that only their user may read, on a file system that other hosts may share.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace understudy::engine {

/// Nothing if the file does not exist. Bypasses NFS's directory cache. Throws std::system_error.
std::optional<std::string> read_small_file(const std::filesystem::path& path);

/// Creates the file atomically. Returns false, and changes nothing, if it exists with other
/// content. Throws std::system_error.
bool create_private_file(const std::filesystem::path& path, const std::string& text);

/// A private file that replaces any existing one. It is removed with this object, unless another
/// file has replaced it since.
class PostedFile {
 public:
  PostedFile(std::filesystem::path path, std::string text);
  PostedFile(const PostedFile&) = delete;
  PostedFile& operator=(const PostedFile&) = delete;
  ~PostedFile();

  const std::filesystem::path& path() const { return path_; }
  /// Whether the file still begins with this object's text. True if it cannot be read.
  bool is_own() const;

 private:
  std::filesystem::path path_;
  std::string text_;
};

}  // namespace understudy::engine
