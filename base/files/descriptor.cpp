#include "base/files/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace understudy::engine {
namespace {

std::span<std::byte> map(std::size_t size, int protection, int flags, int fd) {
  if (size == 0) return {};
  void* start = ::mmap(nullptr, size, protection, flags, fd, 0);
  if (start == MAP_FAILED) throw_errno("cannot map memory");
  return {static_cast<std::byte*>(start), size};
}

std::size_t size_of(const Descriptor& file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) throw_errno("cannot read the size of a mapped file");
  return static_cast<std::size_t>(status.st_size);
}

}  // namespace

std::string last_error() { return std::generic_category().message(errno); }

void throw_errno(const std::string& what, int error) {
  if (what.empty()) throw std::system_error(error, std::generic_category());
  throw std::system_error(error, std::generic_category(), what);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

Descriptor memory_file(const char* label, std::size_t size) {
  Descriptor file(::memfd_create(label, MFD_CLOEXEC));
  if (!file || ::fchmod(file.get(), S_IRUSR | S_IWUSR) != 0 ||
      ::ftruncate(file.get(), static_cast<off_t>(size)) != 0) {
    throw_errno("cannot create shared memory");
  }
  return file;
}

Descriptor memory_file(const char* label, std::string_view content) {
  Descriptor file = memory_file(label, std::size_t{0});
  if (!write_all(file.get(), content)) throw_errno("cannot write to shared memory");
  return file;
}

bool write_all(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(fd, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

Mapping::Mapping(std::size_t size)
    : bytes_(map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1)) {}

Mapping::Mapping(const Descriptor& file, Access access)
    : bytes_(map(size_of(file), PROT_READ | (access == Access::kSharedWrite ? PROT_WRITE : 0),
                 access == Access::kPrivateRead ? MAP_PRIVATE : MAP_SHARED, file.get())) {}

Mapping::Mapping(const Descriptor& file, std::size_t offset, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  const std::span room = map(size + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(room.data()) % kHugePage;
  bytes_ = room.subspan(skipped, size);
  if (::mmap(bytes_.data(), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get(),
             static_cast<off_t>(offset)) == MAP_FAILED) {
    const std::system_error error(errno, std::generic_category(), "cannot map memory");
    ::munmap(room.data(), room.size());
    throw std::system_error(error);
  }
  if (skipped != 0) ::munmap(room.data(), skipped);
  ::munmap(bytes_.data() + size, kHugePage - skipped);
}

Mapping::~Mapping() { ::munmap(bytes_.data(), bytes_.size()); }

}  // namespace understudy::engine
