#include "base/files/private_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/files/descriptor.hpp"
#include "base/files/file_system.hpp"
#include "base/random_number.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostBytes = 65536;

}  // namespace

std::optional<std::string> read_small_file(const std::filesystem::path& path) {
  // Opening the folder makes an NFS client revalidate it.
  if (DIR* folder = ::opendir(path.parent_path().c_str())) ::closedir(folder);
  std::string text(kMostBytes, '\0');  // First, since an allocation may change errno.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::size_t size = 0;
  ssize_t count = file ? 1 : -1;
  while (count > 0 && size < text.size()) {
    count = TEMP_FAILURE_RETRY(::read(file.get(), &text[size], text.size() - size));
    size += count > 0 ? count : 0;
  }
  if (count >= 0) return text.substr(0, size);
  if (errno == ENOENT || errno == ENOTDIR || errno == ESTALE) return std::nullopt;
  throw_errno("cannot read " + path.native());
}

bool create_private_file(const std::filesystem::path& path, const std::string& text) {
  const std::string draft = path.native() + "." + std::to_string(random_number());
  std::error_code error;
  try {
    const std::unique_ptr<File> file = real_file_system().open(draft, FileSystem::Mode::kCreate);
    file->write(0, std::array{std::as_bytes(std::span(text))});
    file->sync();
    file->close();
    real_file_system().link(draft, path);
  } catch (const std::system_error& failure) {
    error = failure.code();
  }
  ::unlink(draft.c_str());
  // A retransmitted NFS request fails on the link that the first one created.
  if (error == std::errc::file_exists) return read_small_file(path) == text;
  if (error) throw std::system_error(error, "cannot write " + path.native());
  return true;
}

PostedFile::PostedFile(std::filesystem::path path, std::string text)
    : path_(std::move(path)), text_(std::move(text)) {
  std::filesystem::remove(path_);
  create_private_file(path_, text_);
}

PostedFile::~PostedFile() {
  if (is_own()) ::unlink(path_.c_str());
}

bool PostedFile::is_own() const {
  try {
    return read_small_file(path_).value_or("").starts_with(text_);
  } catch (const std::system_error&) {
    return true;
  }
}

}  // namespace understudy::engine
