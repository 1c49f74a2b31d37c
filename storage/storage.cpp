#include "storage/storage.hpp"

#include <array>

#include "base/files/private_files.hpp"
#include "base/random_number.hpp"

namespace understudy::engine {

std::unique_ptr<File> Storage::open(const Path& file, Mode mode) { return disk_->open(file, mode); }

std::vector<std::string> Storage::list(const Path& folder) { return disk_->list(folder); }

void Storage::make_folder(const Path& folder) { disk_->make_folder(folder); }

void Storage::sync_folder(const Path& folder) { disk_->sync_folder(folder); }

void Storage::link(const Path& from, const Path& to) { disk_->link(from, to); }

void Storage::rename(const Path& from, const Path& to) { disk_->rename(from, to); }

void Storage::remove(const Path& path) { disk_->remove(path); }

std::optional<std::string> Storage::get(const Path& file) { return read_small_file(file); }

void Storage::put(const Path& file, const std::string& text) {
  const Path draft = file.native() + "-" + std::to_string(random_number()) + ".draft";
  try {
    const std::unique_ptr<File> written = disk_->open(draft, Mode::kCreate);
    written->write(0, std::array{std::as_bytes(std::span(text))});
    written->close();
    disk_->rename(draft, file);
  } catch (const std::system_error&) {
    best_effort([&] { disk_->remove(draft); });
    throw;
  }
}

bool Storage::put_if_absent(const Path& file, const std::string& text) {
  return create_private_file(file, text);
}

void Storage::remove_all(const Path& folder) { std::filesystem::remove_all(folder); }

std::uint64_t Storage::bytes_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                              error);
       !error && entry != end(entry); entry.increment(error)) {
    std::error_code gone;
    const std::uint64_t size =
        is_regular_file(entry->symlink_status(gone)) ? entry->file_size(gone) : 0;
    bytes += gone ? 0 : size;
  }
  return bytes;
}

void Storage::require_conditional_writes(const Path& /*folder*/) {}

Storage& storage() {
  static Storage files;
  return files;
}

}  // namespace understudy::engine
