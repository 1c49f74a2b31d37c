#include "persistence/intercepted_file_system.hpp"

namespace understudy::engine {

class InterceptedFileSystem::InterceptedFile final : public File {
 public:
  InterceptedFile(InterceptedFileSystem& owner, Path path, std::unique_ptr<File> inner)
      : owner_(owner), path_(std::move(path)), inner_(std::move(inner)) {}

  std::uint64_t size() override {
    owner_.before_(Call::kSize, path_);
    return inner_->size();
  }

  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    owner_.before_(Call::kRead, path_);
    return inner_->read(offset, bytes);
  }

  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) override {
    owner_.before_(Call::kWrite, path_);
    inner_->write(offset, pieces);
  }

  void sync() override {
    owner_.before_(Call::kSync, path_);
    inner_->sync();
  }

  void close() override {
    owner_.before_(Call::kClose, path_);
    inner_->close();
  }

 private:
  InterceptedFileSystem& owner_;
  Path path_;
  std::unique_ptr<File> inner_;
};

std::unique_ptr<File> InterceptedFileSystem::open(const Path& file, Mode mode) {
  before_(mode == Mode::kCreate ? Call::kCreate : Call::kOpen, file);
  return std::make_unique<InterceptedFile>(*this, file, inner_.open(file, mode));
}

std::vector<std::string> InterceptedFileSystem::list(const Path& folder) {
  before_(Call::kList, folder);
  return inner_.list(folder);
}

void InterceptedFileSystem::make_folder(const Path& folder) {
  before_(Call::kMakeFolder, folder);
  inner_.make_folder(folder);
}

void InterceptedFileSystem::sync_folder(const Path& folder) {
  before_(Call::kSyncFolder, folder);
  inner_.sync_folder(folder);
}

void InterceptedFileSystem::link(const Path& from, const Path& to) {
  before_(Call::kLink, to);
  inner_.link(from, to);
}

void InterceptedFileSystem::rename(const Path& from, const Path& to) {
  before_(Call::kRename, to);
  inner_.rename(from, to);
}

void InterceptedFileSystem::remove(const Path& path) {
  before_(Call::kRemove, path);
  inner_.remove(path);
}

}  // namespace understudy::engine
