// Frees disk space for the files that a run cannot do without.
#pragma once

#include "base/files/file_system.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// When writing any file but a log fails on a full disk, it truncates the run's logs, removes all
/// checkpoints before the newest, and retries. Those files only make a recovery cheaper.
class ReclaimingFileSystem final : public FileSystem {
 public:
  explicit ReclaimingFileSystem(RunStore store) : plain_(std::move(store)) {}

  /// The same store, reached through this object.
  RunStore store();

  std::unique_ptr<File> open(const Path& file, Mode mode) override;
  std::vector<std::string> list(const Path& folder) override { return plain_.files->list(folder); }
  void make_folder(const Path& folder) override;
  void sync_folder(const Path& folder) override { plain_.files->sync_folder(folder); }
  void link(const Path& from, const Path& to) override;
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override { plain_.files->remove(path); }

 private:
  RunStore plain_;
};

}  // namespace understudy::engine
