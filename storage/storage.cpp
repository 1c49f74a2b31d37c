#include "storage/storage.hpp"

#include <array>
#include <cerrno>

#include "base/files/private_files.hpp"
#include "base/random_number.hpp"
#include "storage/s3/object_files.hpp"
#include "storage/s3/request.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

/// What the URLs of all objects in and below a folder start with.
std::string prefix_of(const FileSystem::Path& folder) { return folder / ""; }

}  // namespace

std::unique_ptr<File> Storage::open(const Path& file, Mode mode) {
  return is_url(file) ? open_object(s3_, file, mode) : disk_->open(file, mode);
}

std::vector<std::string> Storage::list(const Path& folder) {
  return is_url(folder) ? s3_.names_in(folder) : disk_->list(folder);
}

void Storage::make_folder(const Path& folder) {
  if (!is_url(folder)) disk_->make_folder(folder);
}

void Storage::sync_folder(const Path& folder) {
  if (!is_url(folder)) disk_->sync_folder(folder);
}

void Storage::link(const Path& from, const Path& to) {
  if (!is_url(to)) return disk_->link(from, to);
  copy_to_object(*open(from, Mode::kRead), s3_, to, IfTaken::kFail);
}

void Storage::rename(const Path& from, const Path& to) {
  if (!is_url(to)) return disk_->rename(from, to);
  if (from == to) return;
  copy_to_object(*open(from, Mode::kRead), s3_, to, IfTaken::kReplace);
  remove(from);
}

void Storage::remove(const Path& path) {
  if (!is_url(path)) return disk_->remove(path);
  if (!ObjectName(path).key.empty()) s3_.remove(path);
}

std::optional<std::string> Storage::get(const Path& file) {
  return is_url(file) ? s3_.get(file) : read_small_file(file);
}

void Storage::put(const Path& file, const std::string& text) {
  if (is_url(file)) return s3_.put(file, text);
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
  return is_url(file) ? s3_.put_if_absent(file, text) : create_private_file(file, text);
}

void Storage::remove_all(const Path& folder) {
  if (!is_url(folder)) {
    std::filesystem::remove_all(folder);
    return;
  }
  for (const ObjectInfo& object : s3_.list(prefix_of(folder))) s3_.remove(object.url);
  // This needs a permission of its own.
  best_effort([&] { s3_.abort_uploads(prefix_of(folder)); });
}

std::uint64_t Storage::bytes_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::uint64_t bytes = 0;
  if (is_url(folder)) {
    for (const ObjectInfo& object : s3_.list(prefix_of(folder))) bytes += object.size;
    return bytes;
  }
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

void Storage::require_conditional_writes(const Path& folder) {
  if (!is_url(folder)) return;
  const std::string probe = folder / ("probe-" + std::to_string(random_number()));
  bool honoured = false;
  try {
    honoured = s3_.put_if_absent(probe, "first") && !s3_.put_if_absent(probe, "second");
    s3_.remove(probe);
  } catch (const std::system_error& error) {
    // Neither says anything about the store.
    if (error.code().value() == ECANCELED || error.code().value() == EHOSTUNREACH) throw;
    throw InputError(folder.native() + " cannot hold a run: " + error.what());
  }
  if (honoured) return;
  throw InputError(folder.native() +
                   " cannot hold a run: its store ignores conditional writes (If-None-Match), so "
                   "two roots could both commit; use another store, or a shared folder");
}

Storage& storage() {
  static Storage files;
  return files;
}

}  // namespace understudy::engine
