#include "base/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/files/descriptor.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

template <class Call>
void AtomicFile::checked(const Call& call) {
  try {
    call();
  } catch (const std::system_error& error) {
    if (options_.advice.empty()) throw;
    throw FatalError("cannot write " + path_.native() + ": " + error.code().message() + "; " +
                     options_.advice);
  }
}

AtomicFile::AtomicFile(std::filesystem::path path, Options options)
    : path_(std::move(path)), options_(std::move(options)) {
  if (options_.draft.empty()) {
    options_.draft = draft_of(path_);
    ::unlink(options_.draft.c_str());  // A killed writer may have left one.
  }
  checked([&] { create_draft(); });
  try {
    checked([&] { file_ = options_.files->open(options_.draft, FileSystem::Mode::kOverwrite); });
  } catch (...) {
    ::unlink(options_.draft.c_str());
    throw;
  }
}

AtomicFile::~AtomicFile() {
  if (!options_.draft.empty()) ::unlink(options_.draft.c_str());
}

void AtomicFile::create_draft() const {
  struct stat old {};
  const bool copies = ::stat(options_.permissions_from.c_str(), &old) == 0;
  const Descriptor file(::open(options_.draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               copies ? 0600 : 0666));
  if (!file) throw_errno();
  if (!copies) return;
  // Only root can give a file away, and some file systems have no permissions.
  const bool same_group = ::fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                          ::fchown(file.get(), ::geteuid(), old.st_gid) == 0;
  ::fchmod(file.get(), (old.st_mode & (same_group ? 0777U : 0707U)) | S_IRUSR | S_IWUSR);
}

void AtomicFile::append(std::string_view bytes) {
  const std::span<const std::byte> piece = std::as_bytes(std::span(bytes));
  if (!piece.empty()) checked([&] { file_->write(size_, {&piece, 1}); });
  size_ += piece.size();
}

void AtomicFile::sync() {
  checked([&] { std::exchange(file_, nullptr)->sync(); });
}

void AtomicFile::publish() {
  if (file_) checked([&] { std::exchange(file_, nullptr)->close(); });
  checked([&] { options_.files->rename(options_.draft, path_); });
  options_.draft.clear();
}

void write_atomically(const std::filesystem::path& path, std::string_view text,
                      const std::string& advice) {
  AtomicFile file(path, {advice});
  file.append(text);
  file.publish();
}

}  // namespace understudy::engine
