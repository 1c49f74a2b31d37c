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

// Checked before the file is opened, since opening a pipe waits for its writer.
std::size_t size_of_regular_file(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) refuse(path, errno);
  if (!S_ISREG(status.st_mode)) throw InputError(path + ": this is not a regular file");
  return status.st_size;
}

}  // namespace

MappedFile::MappedFile(std::string path)
    : path_(std::move(path)), size_(size_of_regular_file(path_)) {
  if (size_ == 0) return;
  const int file = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) refuse(path_, errno);
  address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
  const int error = errno;
  ::close(file);
  if (address_ == MAP_FAILED) refuse(path_, error);
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) ::munmap(address_, size_);
}

}  // namespace understudy::engine
