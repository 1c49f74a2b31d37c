// A private folder that leaves no trace.
#pragma once

#include <filesystem>
#include <vector>

namespace understudy::engine {

class ScratchFolder {
 public:
  /// Makes it in `parent`, and makes that too if it is missing. Throws InputError, which names
  /// `setting` as the way to choose another parent.
  ScratchFolder(const std::filesystem::path& parent, const char* setting);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  /// Removes it, and those folders above it that it made and that are empty.
  ~ScratchFolder() { remove(); }

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  void remove();

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace understudy::engine
