#include "runs/inputs/staged_inputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <memory>
#include <new>
#include <utility>

#include "base/files/atomic_file.hpp"
#include "base/files/descriptor.hpp"
#include "base/files/paths.hpp"
#include "base/random_number.hpp"
#include "storage/copy.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr int kStopCheckMilliseconds = 50;
constexpr const char* kCopySuffix = "-piped";

// Returns the hash of the bytes.
std::string copy_pipe(const std::string& path, const fs::path& copy,
                      const std::function<bool()>& stop_requested) {
  ::mkdir(copy.parent_path().c_str(), 0700);
  AtomicFile file(copy, {"a pipe is copied there, so name a --run-dir with room"});
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  const auto take = [&](std::string_view bytes) {
    file.append(bytes);
    XXH3_128bits_update(state.get(), bytes.data(), bytes.size());
    return true;
  };
  read_pipe(path, take, stop_requested);
  file.publish();
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return hexadecimal({hash.low64, hash.high64});
}

}  // namespace

StagedInputs::Folder::~Folder() {
  if (!kept) best_effort([this] { files.remove_all(path); });
}

// A root that has taken over removes the folder only when it ends the run.
StagedInputs::StagedInputs(Storage& files, const RunStore& store, JobDescription& job,
                           const std::optional<std::map<std::string, std::string>>& copied,
                           const std::function<bool()>& stop_requested)
    : folder_(files, store.folder / kStagedInputsName, copied.has_value()) {
  best_effort([&] { remove_leftovers(copied.has_value()); });
  job.staging_folder = folder_.path;
  unpack_inputs_in(store.on_disk(), job);
  std::size_t index = 0;
  for (const auto& [name, setup] : job.setups) {
    const std::string file = fmt::format("{}{}", ++index, kCopySuffix);
    if (!job.piped.contains(name)) continue;
    const std::string pipe = std::exchange(job.inputs.at(name), folder_.path / file);
    if (copied) {
      job.piped[name] = copied->at(name);
      continue;
    }
    const fs::path copy = store.on_disk() / kStagedInputsName / file;
    std::string hash = copy_pipe(pipe, copy, stop_requested);
    if (job.piped[name].empty()) job.piped[name] = std::move(hash);
    if (!is_url(folder_.path)) continue;
    copy_blocks(files, copy, folder_.path / file);
    files.remove(copy);
  }
}

void StagedInputs::remove_leftovers(bool keeps_copies) {
  Storage& files = folder_.files;
  if (!keeps_copies) return files.remove_all(folder_.path);
  if (is_url(folder_.path)) return;  // Nothing is unpacked there.
  for (const std::string& name : files.list(folder_.path)) {
    if (!name.ends_with(kCopySuffix)) files.remove_all(folder_.path / name);
  }
}

void unpack_inputs_in(const fs::path& folder, JobDescription& job) {
  std::size_t index = 0;
  for (auto& [name, setup] : job.setups) {
    // A worker of a root that was killed may still be unpacking an older input.
    setup.unpacked =
        folder / kStagedInputsName / fmt::format("{}-{:016x}", ++index, random_number());
  }
}

void StagedInputs::move_to(const fs::path& run_folder, JobDescription& job) {
  const fs::path place = run_folder / kStagedInputsName;
  fs::remove_all(place);
  if (fs::exists(folder_.path)) fs::rename(folder_.path, place);
  job.staging_folder = folder_.path = place;
  for (auto& [name, setup] : job.setups)
    setup.unpacked = place / fs::path(setup.unpacked).filename();
  for (const auto& [name, hash] : job.piped) {
    std::string& path = job.inputs.at(name);
    if (!job.files.contains(name)) path = place / fs::path(path).filename();
  }
}

// With O_NONBLOCK, opening a FIFO does not wait for a writer, and `poll` waits until there is one.
void read_pipe(const std::string& path, const std::function<bool(std::string_view)>& take,
               const std::function<bool()>& stop_requested) {
  const std::optional<int> open = follow(path).descriptor;
  const Descriptor pipe(open ? ::fcntl(*open, F_DUPFD_CLOEXEC, 0)
                             : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string buffer(std::size_t{1} << 20, '\0');
  while (pipe.get() >= 0) {
    if (stop_requested()) throw StoppedBeforeStart();
    pollfd watched{.fd = pipe.get(), .events = POLLIN};
    if (::poll(&watched, 1, kStopCheckMilliseconds) <= 0) continue;
    const ssize_t bytes = ::read(pipe.get(), buffer.data(), buffer.size());
    if (bytes == 0 || (bytes > 0 && !take(std::string_view(buffer).substr(0, bytes)))) return;
    if (bytes < 0 && errno != EINTR && errno != EAGAIN) break;
  }
  throw InputError(fmt::format("cannot read {}: {}", path, last_error()));
}

}  // namespace understudy::engine
