#include "persistence/unsynced_file_system.hpp"

#include <utility>

namespace understudy::engine {
namespace {

class UnsyncedFile final : public File {
 public:
  explicit UnsyncedFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  std::uint64_t size() override { return file_->size(); }
  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    return file_->read(offset, bytes);
  }
  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) override {
    file_->write(offset, pieces);
  }
  void sync() override {}

 private:
  std::unique_ptr<File> file_;
};

class UnsyncedFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& file, Mode mode) override {
    return std::make_unique<UnsyncedFile>(real_.open(file, mode));
  }
  std::vector<std::string> list(const Path& folder) override { return real_.list(folder); }
  void make_folder(const Path& folder) override { real_.make_folder(folder); }
  void sync_folder(const Path& /*folder*/) override {}
  void link(const Path& from, const Path& to) override { real_.link(from, to); }
  void rename(const Path& from, const Path& to) override { real_.rename(from, to); }
  void remove(const Path& path) override { real_.remove(path); }

 private:
  FileSystem& real_ = real_file_system();
};

}  // namespace

FileSystem& unsynced_file_system() {
  static UnsyncedFileSystem files;
  return files;
}

}  // namespace understudy::engine
