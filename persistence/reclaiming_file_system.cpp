#include "persistence/reclaiming_file_system.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "persistence/checkpoint.hpp"
#include "persistence/manifest.hpp"
#include "persistence/stored_name.hpp"

namespace understudy::engine {
namespace {

bool is_on_one_disk(const FileSystem::Path& a, const FileSystem::Path& b) {
  struct stat first {};
  struct stat second {};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev;
}

void empty_logs(const RunStore& store) {
  discard_stored(*store.files, store.logs(), std::mem_fn(&StoredName::holds_log));
}

// The manifest may still name a checkpoint that has since been set aside as damaged.
void remove_older_checkpoints(const RunStore& store) {
  const ManifestChain chain(*store.files, store.folder);
  if (!chain.found()) return;
  const std::vector<std::string> present = store.files->list(store.checkpoints());
  const std::vector<Checkpoint>& checkpoints = chain.found()->checkpoints;
  for (std::size_t place = checkpoints.size(); place-- > 0;) {
    bool whole = true;
    std::optional<StoredName> own;
    for (const CheckpointFiles& files : checkpoints[place].files) {
      if (!files.empty()) own = StoredName::parse(files.front());
      for (const std::string& file : files)
        whole = whole && std::ranges::binary_search(present, file);
    }
    if (!whole || !own) continue;
    return prune_checkpoints(store, std::span(checkpoints).subspan(place), own->epoch, own->round);
  }
}

/// If `error` means a full disk, frees what it can on that disk and returns true.
bool reclaim(const RunStore& store, const FileSystem::Path& path, const std::system_error& error) {
  if (error.code().value() != ENOSPC && error.code().value() != EDQUOT) return false;
  if (is_on_one_disk(path.parent_path(), store.logs())) best_effort([&] { empty_logs(store); });
  if (is_on_one_disk(path.parent_path(), store.checkpoints())) {
    best_effort([&] { remove_older_checkpoints(store); });
  }
  return true;
}

template <class Call>
auto with_room(const RunStore& store, const FileSystem::Path& path, const Call& call) {
  try {
    return call();
  } catch (const std::system_error& error) {
    if (!reclaim(store, path, error)) throw;
  }
  return call();
}

class ReclaimingFile final : public File {
 public:
  ReclaimingFile(RunStore store, FileSystem::Path path, std::unique_ptr<File> file)
      : store_(std::move(store)), path_(std::move(path)), file_(std::move(file)) {}

  std::uint64_t size() override { return file_->size(); }
  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    return file_->read(offset, bytes);
  }
  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) override {
    with_room(store_, path_, [&] { file_->write(offset, pieces); });
  }
  void sync() override { flush(&File::sync); }
  void close() override { flush(&File::close); }

 private:
  // The bytes of a failed flush are lost, so the freed space only helps when the file is rewritten.
  void flush(void (File::*call)()) {
    try {
      (*file_.*call)();
    } catch (const std::system_error& error) {
      reclaim(store_, path_, error);
      throw;
    }
  }

  RunStore store_;
  FileSystem::Path path_;
  std::unique_ptr<File> file_;
};

}  // namespace

RunStore ReclaimingFileSystem::store() {
  RunStore store = plain_;
  store.files = this;
  return store;
}

std::unique_ptr<File> ReclaimingFileSystem::open(const Path& file, Mode mode) {
  const auto open_plain = [&] { return plain_.files->open(file, mode); };
  if (mode == Mode::kRead || file.parent_path() == plain_.logs()) return open_plain();
  return std::make_unique<ReclaimingFile>(plain_, file, with_room(plain_, file, open_plain));
}

void ReclaimingFileSystem::make_folder(const Path& folder) {
  with_room(plain_, folder, [&] { plain_.files->make_folder(folder); });
}

void ReclaimingFileSystem::link(const Path& from, const Path& to) {
  with_room(plain_, to, [&] { plain_.files->link(from, to); });
}

void ReclaimingFileSystem::rename(const Path& from, const Path& to) {
  with_room(plain_, to, [&] { plain_.files->rename(from, to); });
}

}  // namespace understudy::engine
