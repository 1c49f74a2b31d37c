#include "base/files/mapped_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <new>
#include <set>
#include <system_error>
#include <utility>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// The type is checked before opening, since opening a FIFO unblocks its writer. The size is read
// after opening, since NFS may report a stale one before that.
Mapping map_regular_file(const std::string& path) try {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw_errno();
  if (!S_ISREG(status.st_mode)) throw InputError(path + ": this is not a regular file");
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_errno();
  return {file, Mapping::Access::kPrivateRead};
} catch (const std::system_error& error) {
  if (error.code().value() == ENOMEM) throw std::bad_alloc();
  throw InputError(path + ": " + error.code().message());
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
  if (taken) {
    for (;;) ::pause();
  }
  if (file != nullptr && all.earlier_handler.sa_handler == SIG_DFL) {
    const std::string line = "understudy: error: " + file->path() + MappedFile::kFault + "\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), line.size());
    std::_Exit(2);
  }
  // The fault recurs on return, and then reaches the earlier handler.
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

MappedFile::MappedFile(std::string path)
    : path_(std::move(path)), mapping_(map_regular_file(path_)) {
  watch_for_faults(*this);
}

MappedFile::~MappedFile() {
  const std::scoped_lock lock(mappings().mutex);
  mappings().files.erase(this);
}

}  // namespace understudy::engine
