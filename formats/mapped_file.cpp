#include "formats/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

[[noreturn]] void refuse(const std::string& path, int error) {
  if (error == ENOMEM) throw std::bad_alloc();
  throw InputError(path + ": " + std::generic_category().message(error));
}

// Checked before the file is opened, since opening a pipe lets its writer go on.
void require_regular_file(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) refuse(path, errno);
  if (!S_ISREG(status.st_mode)) throw InputError(path + ": this is not a regular file");
}

}  // namespace

// The size is the open file's. Before it is opened, NFS may answer with an older one.
MappedFile::MappedFile(std::string path) : path_(std::move(path)) {
  require_regular_file(path_);
  const int file = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) refuse(path_, errno);
  struct stat status {};
  const bool measured = ::fstat(file, &status) == 0;
  size_ = measured ? status.st_size : 0;
  if (size_ != 0) address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
  const int error = errno;
  ::close(file);
  if (!measured || address_ == MAP_FAILED) refuse(path_, error);
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) ::munmap(address_, size_);
}

}  // namespace understudy::engine
