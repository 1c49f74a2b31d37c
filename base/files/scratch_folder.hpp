// A private temporary folder that is removed on destruction.
#pragma once

#include <filesystem>
#include <vector>

namespace understudy::engine {

class ScratchFolder {
 public:
  /// Creates it in `parent`, which is also created if missing. Throws InputError, which names
  /// `setting` as the way to choose another parent.
  ScratchFolder(const std::filesystem::path& parent, const char* setting);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  /// Also removes the parent folders that it created, if they are empty.
  ~ScratchFolder() { remove(); }

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  void remove();

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace understudy::engine
