// Small files that only their user may read, on a file system that other hosts may share.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace understudy::engine {

/// Nothing if it is not there. It looks past what an NFS client remembers of the folder. Throws
/// std::system_error.
std::optional<std::string> read_small_file(const std::filesystem::path& path);

/// The file appears whole. Returns false, and changes nothing, if other text has the name. Throws
/// std::system_error.
bool create_private_file(const std::filesystem::path& path, const std::string& text);

/// A private file that replaces any of its name, and is removed with this object unless another has
/// replaced it in turn.
class PostedFile {
 public:
  PostedFile(std::filesystem::path path, std::string text);
  PostedFile(const PostedFile&) = delete;
  PostedFile& operator=(const PostedFile&) = delete;
  ~PostedFile();

  const std::filesystem::path& path() const { return path_; }
  /// Whether the file still begins with its text. An error is taken for a yes.
  bool is_own() const;

 private:
  std::filesystem::path path_;
  std::string text_;
};

}  // namespace understudy::engine
