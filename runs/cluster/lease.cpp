#include "runs/cluster/lease.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <condition_variable>
#include <mutex>
#include <sstream>

#include "base/random_number.hpp"
#include "messages/transport/sockets.hpp"

namespace understudy::engine {
namespace {

// The first line holds the term in seconds, a random number, host and pid; the second, a counter.
constexpr const char* kLeaseName = "understudy.lease";

constexpr int kRenewalsInTerm = 10;

// Whether the lease keeps its `first` text for a whole term.
bool lapses(const std::filesystem::path& path, const std::optional<std::string>& first) {
  double term = 0;
  if (first) std::from_chars(first->data(), first->data() + first->size(), term);
  if (term <= 0) return false;
  constexpr int kPolls = 4 * kRenewalsInTerm;
  for (int poll = 0; poll < kPolls; ++poll) {
    std::this_thread::sleep_for(Seconds(term) / kPolls);
    if (read_small_file(path) != first) return false;
  }
  return true;
}

}  // namespace

Lease::Lease(const std::filesystem::path& folder, Seconds term, std::function<void()> on_lost)
    : mark_(fmt::format("{} {:016x} {} {}\n", term.count(), random_number(), host_name(),
                        ::getpid())),
      file_(folder / kLeaseName, mark_),
      renewer_([this, term, on_lost = std::move(on_lost)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        for (std::uint64_t count = 0; !stop.stop_requested(); ++count) {
          if (!is_held()) return on_lost();
          renew(count);
          pause.wait_for(lock, stop, term / kRenewalsInTerm, [] { return false; });
        }
      }) {}

// Closing the file is what shows the change to other NFS clients. The mark is read again, in case a
// successor has put its own file there meanwhile.
void Lease::renew(std::uint64_t count) const {
  const Descriptor file(::open(file_.path().c_str(), O_RDWR | O_CLOEXEC));
  std::string found(mark_.size(), '\0');
  if (::read(file.get(), found.data(), found.size()) < 0 || found != mark_) return;
  write_all(file.get(), fmt::format("{}\n", count));
}

bool Lease::is_visible(const std::filesystem::path& folder, const std::string& mark) {
  return read_small_file(folder / kLeaseName).value_or("").starts_with(mark);
}

bool Lease::is_renewed_elsewhere(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kLeaseName;
  const std::optional<std::string> first = read_small_file(path);
  std::istringstream words(first.value_or(""));
  std::string host;
  const bool is_lease = static_cast<bool>(words >> host >> host >> host);
  return is_lease && host != host_name() && !lapses(path, first) && read_small_file(path);
}

bool Lease::break_if_lapsed(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kLeaseName;
  return lapses(path, read_small_file(path)) && ::unlink(path.c_str()) == 0;
}

void Lease::clear(const std::filesystem::path& folder) {
  for (const char* name : {kLeaseName, kRunKeyName, kAddressName})
    ::unlink((folder / name).c_str());
}

}  // namespace understudy::engine
