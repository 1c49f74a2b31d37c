#include "runs/private_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "messages/descriptor.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostBytes = 65536;

}  // namespace

std::optional<std::string> read_small_file(const std::filesystem::path& path) {
  // Opening the folder has the client ask whether it has changed.
  if (DIR* folder = ::opendir(path.parent_path().c_str())) ::closedir(folder);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(kMostBytes, '\0');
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
  std::string draft = path.native() + ".XXXXXX";
  const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) throw_errno("cannot write " + path.native());
  const bool made = write_all(file.get(), text) && ::fsync(file.get()) == 0 &&
                    ::link(draft.c_str(), path.c_str()) == 0;
  const int error = errno;
  ::unlink(draft.c_str());
  if (made || error == EEXIST) return made;
  throw std::system_error(error, std::generic_category(), "cannot write " + path.native());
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
