// A file system whose calls can be watched and failed, for injected faults and tests.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "base/files/file_system.hpp"

namespace understudy::engine {

/// Runs `before` ahead of each call, its files' calls included. If that throws, the call is not
/// made. `before` runs on the caller's thread. This object must outlive the files that it opens.
class InterceptedFileSystem : public FileSystem {
 public:
  enum class Call : std::uint8_t {
    kOpen,
    kCreate,
    kSize,
    kRead,
    kWrite,
    kSync,
    kList,
    kMakeFolder,
    kSyncFolder,
    kLink,    ///< With the new name.
    kRename,  ///< With the new name.
    kRemove,
    kClose,
  };

  InterceptedFileSystem(FileSystem& inner, std::function<void(Call, const Path&)> before)
      : inner_(inner), before_(std::move(before)) {}

  std::unique_ptr<File> open(const Path& file, Mode mode) override;
  std::vector<std::string> list(const Path& folder) override;
  void make_folder(const Path& folder) override;
  void sync_folder(const Path& folder) override;
  void link(const Path& from, const Path& to) override;
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override;

 private:
  class InterceptedFile;

  FileSystem& inner_;
  std::function<void(Call, const Path&)> before_;
};

}  // namespace understudy::engine
