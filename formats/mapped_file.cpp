#include "formats/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <new>
#include <set>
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

// The fault comes from the thread's own read of a mapping, where it holds none of the locks that
// the handler takes.
struct Mappings {
  std::mutex mutex;
  std::set<const MappedFile*> files;
  std::set<const MappedFile::FaultListener*> listeners;
  struct sigaction earlier_handler {};
};

// It is never destroyed, since threads of a job may outlive `main`.
Mappings& mappings() {
  static auto* const all = new Mappings();
  return *all;
}

const MappedFile* file_at(const void* address) {
  for (const MappedFile* file : mappings().files) {
    const std::string_view bytes = file->text();
    if (address >= bytes.begin() && address < bytes.end()) return file;
  }
  return nullptr;
}

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  Mappings& all = mappings();
  std::unique_lock lock(all.mutex, std::defer_lock);
  const bool is_fault = info->si_code > 0;
  if (is_fault) lock.lock();
  const MappedFile* file = is_fault ? file_at(info->si_addr) : nullptr;
  const auto takes_it = [&](const auto* listener) { return listener->on_fault(file->path()); };
  const bool taken = file != nullptr && std::ranges::any_of(all.listeners, takes_it);
  if (is_fault) lock.unlock();
  while (taken) ::pause();
  if (file != nullptr && all.earlier_handler.sa_handler == SIG_DFL) {
    const std::string line = "understudy: error: " + file->path() + MappedFile::kFault + "\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), line.size());
    std::_Exit(2);
  }
  // A fault repeats itself on return, and then meets the earlier handler.
  ::sigaction(signal, &all.earlier_handler, nullptr);
  if (!is_fault) static_cast<void>(std::raise(signal));
}

void watch_for_faults(const MappedFile& file) {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return ::sigaction(SIGBUS, &action, &mappings().earlier_handler);
  }();
  const std::scoped_lock lock(mappings().mutex);
  mappings().files.insert(&file);
}

}  // namespace

MappedFile::FaultListener::FaultListener(std::function<bool(const std::string&)> listener)
    : on_fault(std::move(listener)) {
  const std::scoped_lock lock(mappings().mutex);
  mappings().listeners.insert(this);
}

MappedFile::FaultListener::~FaultListener() {
  const std::scoped_lock lock(mappings().mutex);
  mappings().listeners.erase(this);
}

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
  watch_for_faults(*this);
}

MappedFile::~MappedFile() {
  {
    const std::scoped_lock lock(mappings().mutex);
    mappings().files.erase(this);
  }
  if (address_ != nullptr) ::munmap(address_, size_);
}

}  // namespace understudy::engine
